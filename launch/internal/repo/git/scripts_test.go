package git

import (
	"testing"

	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	scripts := map[string]string{}
	for _, j := range []job{
		findJob, readyJob, ensureJob, removeJob, discardJob, forgetJob, surveyJob, expireJob, packJob,
		listMadeJob, findCopyJob, pulledJob, unpackJob, receiveJob, removeCopyJob, removeSavedJob,
		workJob, changesJob, objectsJob, partialPackJob, lfsJob, stockLFSJob, missingJob, otherWorkJob, otherCheckoutsJob,
		lookJob, sealJob, settleJob, changeJob, checkJob, checkWayJob,
	} {
		scripts[j.function] = j.script()
	}
	shtest.Check(t, scripts, "row") // of shlib's
}
