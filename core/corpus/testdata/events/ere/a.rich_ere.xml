<deft_ere><entity_mention id="m1" offset="0" length="7"><mention_text>Two men</mention_text></entity_mention>
<event_mention type="life" subtype="die" realis="actual"><trigger offset="8" length="4">died</trigger>
<em_arg entity_mention_id="m1" role="victim">Two men</em_arg><em_arg filler_id="f1" role="place">Lima</em_arg></event_mention>
<filler id="f1" offset="16" length="4">Lima</filler></deft_ere>
