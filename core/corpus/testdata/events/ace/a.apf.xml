<source_file><document><event TYPE="Life" SUBTYPE="Die" POLARITY="Negative"><event_argument ROLE="Victim"/><event_mention>
<extent><charseq START="0" END="20">Two men died in Lima.</charseq></extent><anchor><charseq START="8" END="11">died</charseq></anchor>
<event_mention_argument ROLE="Victim"><extent><charseq START="0" END="6">Two men</charseq></extent></event_mention_argument>
</event_mention></event></document></source_file>
