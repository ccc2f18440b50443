package console

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"poolmeter/internal/testenv"
)

// beginWalk notes where Tab takes the focus, from the start of the page to its end. It returns how many presses
// are enough. The function endWalk then lists what was missed.
const beginWalk = `pageHasScript => {
	const shown = e => e.checkVisibility();
	const all = selector => [...document.querySelectorAll(selector)].filter(shown);
	const controls = all("a[href], button, input, select, textarea, summary, [data-tips]")
		.filter(e => !e.disabled && !e.ariaHidden && (e.type != "radio" || e.checked));
	const scrollers = all(".scroll, pre").filter(e => pageHasScript && e.scrollWidth > e.clientWidth);
	const [start, end] = [0, 1].map(() => Object.assign(document.createElement("span"), {tabIndex: 0}));
	const before = document.activeElement;
	const reached = new Set(), marked = new Set();
	const walk = new AbortController();
	end.onkeydown = event => event.preventDefault();
	document.body.prepend(start);
	document.body.append(end);
	document.addEventListener("keyup", () => {
		const e = document.activeElement, box = e.getBoundingClientRect();
		const onScreen = box.right > 0 && box.left < innerWidth && box.bottom > 0 && box.top < innerHeight;
		reached.add(e);
		if (onScreen && getComputedStyle(e).outlineStyle != "none") marked.add(e);
	}, {signal: walk.signal});
	start.focus();
	window.endWalk = () => {
		walk.abort();
		start.remove();
		end.remove();
		before.focus();
		for (const e of [document.documentElement, ...scrollers]) e.scrollTo(0, 0);
		const name = e => e.ariaLabel || e.name || e.textContent.trim().slice(0, 40);
		return [...controls, ...scrollers].filter(e => !marked.has(e))
			.map(e => name(e) + (reached.has(e) ? " shows no focus" : " cannot be reached"));
	};
	const stopsInADate = 7;
	return controls.length + all("[type^=date], [type=month]").length * stopsInADate + all(".scroll, pre, ul").length;
}`

const anyTableScrolls = `[...document.querySelectorAll(".scroll")].some(e => e.scrollWidth > e.clientWidth)`

// tabThroughPage lists the controls and wide tables that Tab does not reach, or that do not show the focus.
func (b *browser) tabThroughPage() string {
	b.t.Helper()
	// The walk needs its own listeners to run. The page's script stays unloaded.
	pageHasScript := !b.withoutScripts
	b.allowScripts(true)
	defer b.allowScripts(pageHasScript)
	// The page's script marks what scrolls when the next frame is drawn.
	b.eval(`(window.drawn = false, requestAnimationFrame(() => setTimeout(() => window.drawn = true)))`)
	b.await("a frame", "window.drawn")
	presses := testenv.Must(strconv.Atoi(b.eval(fmt.Sprintf("(%s)(%t)", beginWalk, pageHasScript))))
	b.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, presses)))
	return b.eval("endWalk()")
}

func (b *browser) wantFocusOnFirstError(page string) {
	b.t.Helper()
	b.await("the focus on the first error of "+page,
		`[null, document.activeElement].includes(document.querySelector("[aria-invalid], .note[role=alert]"))`)
}

// await waits until a script's condition holds.
func (b *browser) await(what, condition string) {
	b.t.Helper()
	testenv.Eventually(b.t, func() error {
		if b.eval(condition) != "true" {
			return fmt.Errorf("waiting for %s, in:\n%s", what, b.eval("document.body.innerText"))
		}
		return nil
	})
}
