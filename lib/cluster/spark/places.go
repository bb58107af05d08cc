package spark

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"pigpipe/lib/cluster/job"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/staging"
)

const (
	// placesFile is in the job's archive.
	placesFile = "places.json"
	// markFile is in each of the places.
	markFile = "_reached"
)

// places are the folders that a job's tasks write. Spark has no file system of its own, and a task that made them
// on its own disk would lose its rows without a word. So each task first looks for a mark in them.
type places struct {
	// Work is in the script's temporary folder, and Attempts beside the job's output.
	Work, Attempts string
}

func (p places) prepare(j *job.Job) error {
	for _, folder := range []string{p.Work, p.Attempts} {
		if err := cmp.Or(files.MkdirAll(folder, 0o777), staging.WriteFile(files.Join(folder, markFile), nil)); err != nil {
			return err
		}
	}
	text, err := json.Marshal(p)
	return cmp.Or(err, os.WriteFile(filepath.Join(j.Contents, placesFile), text, 0o666))
}

// reachPlaces reads them from an unpacked archive, and fails unless this machine sees the same folders.
func reachPlaces(archive string) (p places, err error) {
	text, err := os.ReadFile(filepath.Join(archive, placesFile))
	err = cmp.Or(err, json.Unmarshal(text, &p))
	if err != nil {
		return p, err
	}
	if _, err := files.Stat(files.Join(p.Work, markFile)); err != nil {
		return p, fmt.Errorf("this worker can't reach the script's temporary folder: give -D pig.temp.dir=FOLDER, "+
			"in HDFS, in S3 or on a disk that all workers share (%w)", err)
	}
	if _, err := files.Stat(files.Join(p.Attempts, markFile)); err != nil {
		return p, fmt.Errorf("this worker can't reach the output's folder: STORE into HDFS, S3 or a disk that all workers share (%w)", err)
	}
	return p, nil
}
