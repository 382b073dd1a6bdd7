package wordlist

import "strings"

// irregularVerbs has each verb with its irregular forms. Those that are also other words are in homographs.
const irregularVerbs = `arise arose arisen, awake awoke awoken, bear born borne, beat beaten, become became,
begin began begun, bend bent, bite bitten, bleed bled, blow blew blown, break broke broken, breed bred,
bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen, cling clung, come came,
creep crept, deal dealt, dig dug, do did done does, draw drew drawn, drink drank drunk, drive drove driven,
eat ate eaten, fall fallen, feed fed, feel felt, fight fought, flee fled, fling flung, fly flew flown,
forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got gotten,
give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
know knew known, lay laid, lead led, leap leapt, learn learnt, leave left, lend lent, light lit, lose lost,
make made, mean meant, meet met, mislead misled, overcome overcame, overrun overran, oversee oversaw overseen,
overtake overtook overtaken, overthrow overthrew overthrown, pay paid, plead pled, prove proven, rebuild rebuilt,
repay repaid, ride rode ridden, ring rang rung, rise risen, run ran, say said, see seen, seek sought, sell sold,
send sent, shake shook shaken, shoot shot shots, show shown, shrink shrank shrunk, sing sang sung, sink sank sunk,
sit sat, slay slew slain, sleep slept, slide slid, speak spoke spoken, speed sped, spend spent, spill spilt,
spin spun, spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung, strike struck stricken,
swear swore sworn, sweep swept, swell swollen, swim swam swum, swing swung, take took taken, teach taught,
tear tore torn, tell told, think thought, throw threw thrown, undergo underwent undergone undergoes,
undertake undertook undertaken, uphold upheld, wake woke woken, wear wore worn, weep wept, win won,
withdraw withdrew withdrawn, withhold withheld, write wrote written`

// irregularNouns has each verb with the nouns for its action that no rule gives.
const irregularNouns = `acquire acquisition, analyse analysis, analyze analysis, apply application, bear birth,
believe belief, choose choice, compete competition, complain complaint, defend defence defense, destroy destruction,
detain detention, die death, enter entry, explain explanation, fly flight, grow growth, inquire inquiry,
injure injury, intervene intervention, lose loss, merge merger, offend offence offense, prove proof,
publish publication, pursue pursuit, recognise recognition, recognize recognition, respond response,
retain retention, rob robbery, sell sale, speak speech, steal theft, succeed success, synthesize synthesis,
testify testimony, threaten threat`

// homographs gives, by a verb's stem, an irregular form that is a word of its own too: "found" is also in "founded".
var homographs = map[string]string{
	"bind": "bound", "bite": "bit", "fall": "fell", "find": "found", "rise": "rose", "see": "saw",
}

var baseOfIrregular = func() map[string]string {
	bases := map[string]string{}
	for family := range strings.SplitSeq(irregularVerbs, ",") {
		words := strings.Fields(family)
		for _, form := range words[1:] {
			bases[form] = words[0]
		}
	}
	return bases
}()

// irregularRelatives gives, by a word's stem, the other words of its family in irregularNouns.
var irregularRelatives = func() map[string][]string {
	families := map[string][]string{}
	for family := range strings.SplitSeq(irregularNouns, ",") {
		words := strings.Fields(family)
		for _, word := range words {
			families[stem(word)] = append(families[stem(word)], words...)
		}
	}
	return families
}()
