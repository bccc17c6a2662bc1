package transcript

import (
	"testing"
	"time"
)

func TestPausesInRemarks(t *testing.T) {
	for remark, want := range map[string]pause{
		"# wait 2 seconds":                  {stated: 2 * time.Second},
		"# Wait 1 hour and 30 minutes":      {stated: 90 * time.Minute},
		"# wait 1,500 seconds":              {stated: 1500 * time.Second},
		"(an hour and a half later)":        {stated: 90 * time.Minute},
		"// after twenty-five seconds":      {stated: 25 * time.Second},
		"# 等待十五秒":                           {stated: 15 * time.Second},
		"# รอ 5 วินาที":                     {stated: 5 * time.Second},
		"# check again after 10s":           {hinted: 10 * time.Second},
		"# a few seconds later":             {hinted: 30 * time.Second},
		"# once the key has expired":        {hinted: someTime},
		"# after the login":                 {},
		"# we use this later":               {},
		"# it expires after 60 seconds":     {},
		"# no need to wait 5 minutes":       {},
		"# the key has not expired":         {},
		"# workers wait for jobs":           {},
		"# the request is passed on by DNS": {},
	} {
		if got := pauseIn(remark); got != want {
			t.Errorf("%s: %+v, want %+v", remark, got, want)
		}
	}
}

func TestPausesInProse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"We come back to hashes later. Read the key:": 0,
		"After a login, the session is there:":        0,
		"Wait 10 seconds, and read it again.":         10 * time.Second,
		"The key is gone after 10 seconds:":           10 * time.Second,
		"The key is gone after 10 seconds. Read it:":  0,
		"After a while the key is gone.":              someTime,
	} {
		if got := pauseInProse([]string{text}); got != want {
			t.Errorf("%s: %v, want %v", text, got, want)
		}
	}
}
