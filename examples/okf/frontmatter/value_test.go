package frontmatter

import "testing"

func TestTextThatLooksLikeANumberKeepsItsSpelling(t *testing.T) {
	for _, text := range []string{"0100", "08", "1_000", "0x1F", "1.10"} {
		d := open(t, "read: "+text+"\n")

		d.Set(String(text), "written")

		if read, written := d.Get("read"), d.Get("written"); read.Text() != text || written.Text() != text || !written.IsString() {
			t.Errorf("%s was read as %s, and written as %s", text, read.Text(), written.Text())
		}
	}
}
