package storage

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/udf/jvm"
	"pigpipe/lib/udf/loadstore"
	"pigpipe/lib/udf/worker"
)

const storeService = "pigpipe.Stores"

func (r runtime) DescribeStore(s loadstore.Store, checksLocation bool) (loadstore.StoreInfo, error) {
	channel, results, err := r.describe(storeService, s.Target, jvm.Schema(s.Schema))
	if err != nil {
		return loadstore.StoreInfo{}, err
	}
	defer channel.Close()
	info := loadstore.StoreInfo{Overwrites: isTrue(results[0])}
	if !checksLocation {
		return info, nil
	}
	results, err = channel.Ask("validate")
	r.releaseIf(err == nil && isTrue(results[0]))
	return info, blame(s.Target, err)
}

// writer is a STORE whose job has begun.
type writer struct {
	runtime runtime
	store   loadstore.Store
	// task has the job's number, whether the task is a reducer, and the task's number.
	task    []value.Value
	channel *jvm.Channel
	request worker.Request
}

func (r runtime) OpenStore(s loadstore.Store) (loadstore.Writer, error) {
	channel, _, err := r.describe(storeService, s.Target, jvm.Schema(s.Schema))
	if err != nil {
		return nil, err
	}
	err = r.guest.LinkFiles(s.Using)
	if err == nil {
		_, err = channel.Ask("validate")
	}
	if err != nil {
		channel.Close()
		return nil, blame(s.Target, err)
	}
	number, _ := strconv.Atoi(s.Part[strings.LastIndexByte(s.Part, '-')+1:]) // any other name stands for task 0
	task := []value.Value{value.Int(rand.Int32()), value.Boolean(strings.Contains(s.Part, "-r-")), value.Long(int64(number))}
	w := &writer{runtime: r, store: s, task: task, channel: channel}
	if _, err := channel.Ask("open", task...); err != nil {
		w.Abort()
		return nil, blame(s.Target, err)
	}
	return w, nil
}

func (w *writer) Encode(ctx *column.Context, dst []byte, b *column.Batch) []byte {
	fields, rows := w.store.Schema, b
	if fields.Known() {
		// The class has been told that an auto is a chararray, so it must not get a number.
		rows = column.Computed(b.N, len(fields), func(ctx *column.Context, i int, picked []int32) *column.Column {
			c := b.Select(ctx, picked).Column(ctx, i)
			if fields[i].Kind == schema.Auto {
				return column.Cast(ctx, c, schema.Of(schema.Chararray))
			}
			return c
		})
	}
	for _, row := range rows.Tuples(ctx, fields) {
		dst = worker.AppendEncoded(dst, row)
	}
	return dst
}

func (w *writer) Write(rows []byte) (int, error) {
	w.request.Start("put")
	w.request.AddEncoded(rows)
	if _, err := w.channel.Exchange(new(value.Arena), &w.request); err != nil {
		return 0, blame(w.store.Target, err)
	}
	return len(rows), nil
}

func (w *writer) Commit() error {
	if _, err := w.channel.Ask("commit"); err != nil {
		w.Abort()
		return blame(w.store.Target, err)
	}
	w.channel.Close()
	return nil
}

// Abort reports no error of its own, since the one that led to it says more.
func (w *writer) Abort() {
	_, err := w.channel.Ask("abort")
	w.channel.Close()
	if _, answered := errors.AsType[worker.Exception](err); err == nil || answered {
		return
	}
	// The JVM has died, so another must remove what the job has written.
	channel, _, err := w.runtime.describe(storeService, w.store.Target, jvm.Schema(w.store.Schema))
	if err == nil {
		_, _ = channel.Ask("recover", w.task...)
		channel.Close()
	}
}
