corpus
