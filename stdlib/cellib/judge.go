package cellib

// A Judge puts questions to outside classifiers.
type Judge any
