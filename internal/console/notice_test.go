package console

import (
	"testing"

	"github.com/chromedp/chromedp"

	"poolmeter/internal/testenv"
)

func TestANoticeShowsOnceAndNoAddressBringsOne(t *testing.T) {
	b := newRig(t).browse()
	const notice = "[role=status].good"
	b.open(aboutNoon("/disable/schedule"))
	b.press("Apply")
	b.want(notice, "Stored as revision 2")
	b.load(chromedp.Reload())
	testenv.Equal(t, "the notice after a reload", b.text(notice), "undefined")
	for _, done := range []string{"2", "999", "close"} {
		b.open("/?done=" + done)
		testenv.Equal(t, "the notice for done="+done, b.text(notice), "undefined")
	}
}
