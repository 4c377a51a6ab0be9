package cellib

func textFunctions() []Function { return nil }
