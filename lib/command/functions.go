package command

import "pigpipe/lib/udf"

// shareBudgetWithJVM gives the JVM the command's budget, or half of it if the command holds rows itself.
func (c *Call) shareBudgetWithJVM(properties map[string]string) {
	java, linked := c.udfs.Java()
	if !linked {
		return
	}
	_, hasJars := properties[udf.JarsProperty]
	if whole := c.Memory; hasJars && c.definition.Spills {
		c.Memory = func() int { return max(whole()/2, leastMemory) }
	}
	java.SetHeap(c.Memory)
}

// finishFunctions tells users' functions that the input has ended. They may still fail, so no output may be committed yet.
func (c *Call) finishFunctions() error {
	warnings, err := c.udfs.Finish()
	c.udfWarnings = append(c.udfWarnings, warnings...)
	return err
}
