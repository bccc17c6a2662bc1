package transcript

import (
	"testing"
	"time"
)

func TestPausesInRemarks(t *testing.T) {
	for remark, want := range map[string]pause{
		"# wait 2 seconds":                   {stated: 2 * time.Second},
		"# Wait 1 hour and 30 minutes":       {stated: 90 * time.Minute},
		"# wait 1,500 seconds":               {stated: 1500 * time.Second},
		"(an hour and a half later)":         {stated: 90 * time.Minute},
		"// after twenty-five seconds":       {stated: 25 * time.Second},
		"# 等待十五秒":                            {stated: 15 * time.Second},
		"# รอ 5 วินาที":                      {stated: 5 * time.Second},
		"# check again after 10s":            {hinted: 10 * time.Second},
		"# a few seconds later":              {hinted: 30 * time.Second},
		"# once the key has expired":         {hinted: someTime},
		"# after the login":                  {},
		"# we use this later":                {},
		"# it expires after 60 seconds":      {},
		"# expires after 1 hour":             {},
		"# it will be gone 10 minutes later": {},
		"# no need to wait 5 minutes":        {},
		"# the key has not expired":          {},
		"# workers wait for jobs":            {},
		"# the request is passed on by DNS":  {},
	} {
		if got := pauseIn(remark); got != want {
			t.Errorf("%s: %+v, want %+v", remark, got, want)
		}
	}
}

func TestPausesInProse(t *testing.T) {
	for text, want := range map[string]pause{
		"We come back to hashes later. Read the key:": {},
		"After a login, the session is there:":        {},
		"Wait 10 seconds, and read it again.":         {stated: 10 * time.Second},
		"After 15 seconds:":                           {stated: 15 * time.Second},
		"After 15 seconds, the key expires.":          {hinted: 15 * time.Second},
		"The key is gone after 10 seconds:":           {hinted: 10 * time.Second},
		"The key is gone after 10 seconds. Read it:":  {},
		"After a while the key is gone.":              {hinted: someTime},
		"When a key has expired, Redis deletes it.":   {hinted: shortLife},
		"过期后 key 会被自动删除。":                             {hinted: shortLife},
		"设置1小时后过期，立即查看剩余时间：":                          {},
		"BLPOP will wait 30 minutes for a job.":       {},
	} {
		if got := pauseInProse([]string{text}); got != want {
			t.Errorf("%s: %+v, want %+v", text, got, want)
		}
	}
}
