package plan

import "slices"

// smallInput is the size in bytes up to which a join's input is shipped to every task unasked. It is Spark's default too.
const smallInput = 10 << 20

// broadcast runs a stage in the tasks of one of its inputs, and ships the whole of the others to each.
func (b *jobBuilder) broadcast(stage *Stage, inputs []dataset, large int) dataset {
	local := *stage
	local.Inputs = slices.Clone(stage.Inputs)
	for i := range inputs {
		if i != large {
			local.Inputs[i] = &Input{Spool: b.toShip(stage, inputs[i], i)}
		}
	}
	return inputs[large].pipe(&local, large)
}

// toShip returns a spool of the rows that a stage takes from one input.
func (b *jobBuilder) toShip(stage *Stage, in dataset, input int) *Spool {
	if _, isSmall := b.smallSize(stage, input); isSmall {
		read := &Stage{Inputs: stage.Inputs[input : input+1], scope: stage.scope}
		job := &Job{Maps: []*Map{{Stages: []*Stage{read}}}, IsLocal: true, Spool: &Spool{Alias: stage.Inputs[input].Load.Alias}}
		b.jobs = append(b.jobs, job)
		return job.Spool
	}
	small := in.toTypedStream(stage.Inputs[input].Before, stage.scope)
	if small.job != nil || len(small.maps[0].Stages) > 0 {
		small = b.spool(small)
	}
	return small.maps[0].Spool
}

// smallSize returns the bytes of an input if the submitting machine can read it in less time than a job takes to start.
// Scalars and users' functions are at hand only in tasks.
func (b *jobBuilder) smallSize(stage *Stage, input int) (bytes int64, isSmall bool) {
	load := stage.Inputs[input].Load
	if load == nil || stage.UsesJVM() || len(stage.scalars)+len(stage.functions) > 0 || !b.session.enabled(ruleShip) {
		return 0, false
	}
	if slices.ContainsFunc(*b.session.stored, func(out *Output) bool { return load.Reach().Includes(out.Path) }) {
		return 0, false // its files may be others by the time that they are read
	}
	return load.size(smallInput)
}

// smallerSide returns the input of a join of two that is worth shipping, and whose unmatched rows are not kept.
func (b *jobBuilder) smallerSide(stage *Stage, inputs []dataset, op joinOp) (side int, found bool) {
	if len(inputs) != 2 || op.hint != "" || stage.node.parallel > 0 {
		return 0, false
	}
	var least int64
	for i, isKept := range []bool{op.left, op.right} {
		if isKept || b.namesParts && inputs[1-i].job == nil {
			continue
		}
		if bytes, isSmall := b.smallSize(stage, i); isSmall && (!found || bytes < least) {
			side, least, found = i, bytes, true
		}
	}
	return side, found
}
