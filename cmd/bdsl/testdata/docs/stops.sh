bdsl decide 'git push --force origin feat'
bdsl decide 'make deploy'
bdsl decide 'npm publish'
