package hadoop

import (
	"testing"
	"time"
)

func TestTheHeapLeavesRoomForTheCommands(t *testing.T) {
	type set = map[string]string
	const options, container = "mapreduce.reduce.java.opts", "mapreduce.reduce.memory.mb"
	for _, c := range []struct {
		settings, script   set
		options, container string
	}{
		{set{}, set{}, "-Xmx256m", "1024"},
		{set{container: "4096", options: "-Xms3g -Dx=y -Xmx3g"}, set{}, "-Dx=y -Xmx1024m", "4096"},
		{set{container: "-1", "mapred.child.java.opts": "-Xmx1600m"}, set{}, "-Xmx500m", "2000"},
		{set{options: "-Xmx700m"}, set{options: "-Xmx700m"}, "", "1024"},
	} {
		got := memoryProperties(c.settings, c.script)
		if got[options] != c.options || got[container] != c.container {
			t.Errorf("%v gives %v", c.settings, got)
		}
	}
}

func TestOnlyWorkCountsAsActivity(t *testing.T) {
	for _, c := range []struct {
		now  usage
		want bool
	}{
		{usage{}, false},
		{usage{isOurs: true, ticks: 3, read: 6000, written: 3000, wakings: 30}, false},
		{usage{isOurs: true, ticks: 300}, true},
		{usage{isOurs: true, read: 1 << 20}, true},
		{usage{written: 2}, true},
		{usage{wakings: 1}, true},
	} {
		if isActive(map[int]usage{7: {}}, map[int]usage{7: c.now}, 30*time.Second) != c.want {
			t.Errorf("%+v is not taken for active=%t", c.now, c.want)
		}
	}
}
