<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rehearse" tests="13" failures="3" errors="4" time="1.500">
  <testsuite name="good.redis" tests="3" failures="0" errors="0" skipped="0" time="0.000">
    <properties><property name="server" value="Redis 7.4.7 (binary /usr/bin/redis-server), not the pinned image redis:8.10.2-alpine"/></properties>
    <testcase classname="good.redis" name="HSET h f v" file="good.redis" line="1"/>
    <testcase classname="good.redis" name="SPOP s" file="good.redis" line="3"/>
    <testcase classname="good.redis" name="PING" file="good.redis" line="5"/>
  </testsuite>
  <testsuite name="docs/a, b.md" tests="8" failures="2" errors="3" skipped="2" time="0.000">
    <properties><property name="server" value="Redis 7.4.7 (binary /usr/bin/redis-server), not the pinned image redis:8.10.2-alpine"/></properties>
    <testcase classname="docs/a, b.md" name="GET k" file="docs/a, b.md" line="1"><failure type="fail" message="documented &#34;50% off&#34;, actual &#34;50% on&#34;">docs/a, b.md:1: fail: GET k
    documented | &#34;50% off&#34;
    actual     | &#34;50% on&#34;
               |       ^
    hint       | line 1 sets it</failure></testcase>
    <testcase classname="docs/a, b.md" name="HGETEX h" file="docs/a, b.md" line="3"><error type="unverified" message="version: HGETEX needs Redis 8.0; this is 7.4.7">docs/a, b.md:3: unverified: HGETEX h
    category   | version
    reason     | HGETEX needs Redis 8.0; this is 7.4.7</error></testcase>
    <testcase classname="docs/a, b.md" name="HTTL h" file="docs/a, b.md" line="5"><error type="unverified" message="version: unverified">docs/a, b.md:5: unverified: HTTL h
    category   | version</error></testcase>
    <testcase classname="docs/a, b.md" name="HLEN h" file="docs/a, b.md" line="7"><error type="unverified" message="version: unverified">docs/a, b.md:7: unverified: HLEN h
    category   | version</error></testcase>
    <testcase classname="docs/a, b.md" name="GET k #2" file="docs/a, b.md" line="9"><skipped message="known fail: documented (nil), actual &#34;x&#34;"/></testcase>
    <testcase classname="docs/a, b.md" name="GET new" file="docs/a, b.md" line="11"><failure type="fail" message="documented (nil), actual &#34;y&#34;">docs/a, b.md:11: fail: GET new
    documented | (nil)
    actual     | &#34;y&#34;
               | ^</failure></testcase>
    <testcase classname="docs/a, b.md" name="INCR n" file="docs/a, b.md" line="13"/>
    <testcase classname="docs/a, b.md" name="SAVE" file="docs/a, b.md" line="15"><skipped message="@skip"/></testcase>
  </testsuite>
  <testsuite name="bad.md" tests="1" failures="0" errors="1" skipped="0" time="0.000">
    <properties><property name="server" value="Redis 7.4.7 (binary /usr/bin/redis-server), not the pinned image redis:8.10.2-alpine"/></properties>
    <testcase classname="bad.md" name="can be run"><error type="error" message="bad.md:7: unknown directive @x">bad.md:7: unknown directive @x</error></testcase>
  </testsuite>
  <testsuite name="c/sliding" tests="1" failures="1" errors="0" skipped="0" time="0.000">
    <properties><property name="server" value="Redis 7.4.7 (binary /usr/bin/redis-server), not the pinned image redis:8.10.2-alpine"/></properties>
    <testcase classname="c/sliding" name="the deadline moves" file="lab.go" line="9"><failure type="fail" message="expected later, actual same">lab.go:9: fail: the deadline moves
    expected   | later
    actual     | same
               | ^
    repeats    | failed in 1 of 8 runs (12.5%)
    claim      | c/slide
    evidence   | waited</failure></testcase>
    <system-out>alive
</system-out>
  </testsuite>
</testsuites>
