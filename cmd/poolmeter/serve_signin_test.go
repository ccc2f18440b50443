package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"poolmeter/internal/testenv"
)

func TestServeSaysHowToSignIn(t *testing.T) {
	t.Parallel()
	sh := newShell(t, testenv.NewDatabase(t, testenv.SQLite))
	linkPattern := regexp.MustCompile(`http://\S+/signin\?link=\w+`)
	open := func(link string) int {
		browser := &http.Client{Jar: testenv.Must(cookiejar.New(nil))}
		response, err := browser.Get(link)
		testenv.Check(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	for range 2 { // A restart prints a new link.
		daemon := sh.serve()
		link := linkPattern.FindString(daemon.Output())
		testenv.Equal(t, "the first use", open(link), http.StatusOK)
		testenv.Equal(t, "the second use", open(link), http.StatusUnauthorized)
		daemon.End(syscall.SIGTERM)
	}

	sh.run("apply", "-f", "../../examples/catalog.yaml")
	daemon := sh.serve()
	testenv.Contains(t, daemon.Output(), howToGetAToken)
	testenv.Equal(t, "a link in the log of a ledger with data", linkPattern.FindString(daemon.Output()), "")
	testenv.Equal(t, "all addresses count as loopback", isLoopback(&net.TCPAddr{IP: net.IPv6unspecified}), false)
}

func TestServeStartsWhileTheProviderIsDown(t *testing.T) {
	t.Parallel()
	sh := newShell(t, testenv.NewDatabase(t, testenv.SQLite))
	config := fmt.Sprintf(`sign_on: {issuer: "http://%s", client_id: pm, console_url: "https://pm.invalid",
		groups: [{name: leads, role: read, teams: [bi]}]}`, testenv.FreeAddress())
	daemon := sh.serve("--config", testenv.WriteFile(t, "config.yaml", config))
	testenv.Equal(t, "a link is printed", strings.Contains(daemon.Output(), "link="), false)
	testenv.Contains(t, daemon.get("/", "").body, "https://pm.invalid/signon")
	testenv.Contains(t, daemon.get("/signon", "").body, "cannot be reached")
	testenv.Equal(t, "with a token", daemon.get("/", sh.token("admin")).status, http.StatusOK)
}
