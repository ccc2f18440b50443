package scheduler_test

import (
	"errors"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

func TestThePartOfAWriteThatLandedIsGuardedWhileTheRestFails(t *testing.T) {
	var d scheduler.Driven
	target := scheduler.Settings{"a": "32", "b": "16"}
	d.Intend(scheduler.Unconfirmed{Key: "1", Target: target})
	d.Fail(errors.New("b has no namespace"), 0)
	d.See(scheduler.Settings{"a": "32"}, target, 60)
	if d.See(scheduler.Settings{"a": "99"}, target, 120); d.Paused != "a was changed from 32 to 99" {
		t.Errorf("paused: %q", d.Paused)
	}
}

func TestAWriteThatWasOpenForHoursMayStillLandAfterItIsOvertaken(t *testing.T) {
	var d scheduler.Driven
	small, large := scheduler.Settings{"size": "10"}, scheduler.Settings{"size": "30"}
	d.Confirm(small, 10, 0)
	d.Intend(scheduler.Unconfirmed{Key: "1", Target: large})
	d.Confirm(small, 10, 3*civil.Hour)
	d.See(small, small, 3*civil.Hour+60)
	if d.See(large, small, 3*civil.Hour+120); d.Paused != "" {
		t.Errorf("paused: %q", d.Paused)
	}
}
