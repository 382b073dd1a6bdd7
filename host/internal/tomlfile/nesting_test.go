package tomlfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestNestingIsLimitedHoweverItIsWritten(t *testing.T) {
	repeat := strings.Repeat
	for name, nested := range map[string]func(depth int) string{
		"a dotted key":       func(n int) string { return repeat("a.", n-1) + "a = 1.5" },
		"quoted parts":       func(n int) string { return repeat(`"#" . `, n-1) + `'"' = 1` },
		"a header":           func(n int) string { return "[" + repeat("a.", n-1) + "a]" },
		"a header and a key": func(n int) string { return "[[" + repeat("a.", n-2) + "a]]\r\nb = 1\r\nc = 2" },
		"lists":              func(n int) string { return "a = " + repeat("[1,\n", n-1) + repeat("]", n-1) },
		"inline tables":      func(n int) string { return "a = " + repeat("{b=1, a=", n-1) + "1" + repeat("}", n-1) },
		"after strings": func(n int) string {
			return `b = """\"""x"""""` + "\nc = '''\\'''\n" + `d = "\\"` + "\n" + repeat("a.", n-1) + "a = 1"
		},
	} {
		if _, _, err := Decode("f.toml", nested(maxDepth)); err != nil {
			t.Errorf("%s, at the limit: %v", name, err)
		}
		for _, depth := range []int{maxDepth + 1, 30_000} {
			if _, _, err := Decode("f.toml", nested(depth)); err == nil || !strings.Contains(err.Error(), "32 deep") {
				t.Errorf("%s, %d deep: got %v", name, depth, err)
			}
		}
	}
}

func TestALongKeyIsRefusedWithItsPlace(t *testing.T) {
	_, _, err := Decode("f.toml", "["+strings.Repeat("a", 1000)+"]\n  "+strings.Repeat("b", 25)+" = 1")
	if err == nil || !strings.HasPrefix(err.Error(), "f.toml:2:3: ") || !strings.Contains(err.Error(), "1024 bytes") {
		t.Errorf("got %v", err)
	}
}

func TestWhatOnlyLooksNestedIsRead(t *testing.T) {
	deep := strings.Repeat("a.[{", 400)
	wide := strings.Repeat("{a.b = [1.5]}, ", 99)
	text := fmt.Sprintf("# %s\na = \"%[1]s\"\nb = '''\n%[1]s\n'''\nc = [%s]\n", deep, wide)
	for i := range 99 {
		text += fmt.Sprintf("[table.t%d]\nkey = 1979-05-27T07:32:00.5\n", i)
	}
	if _, _, err := Decode("f.toml", text); err != nil {
		t.Error(err)
	}
}
