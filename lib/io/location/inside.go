package location

// Inside is Files for one folder, whose name is no glob.
func Inside(folder string) ([]string, error) { return appendFiles(nil, folder) }
