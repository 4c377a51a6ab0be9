vim.bo.commentstring = "; %s"
vim.bo.comments = ":;"
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.bo.lisp = true
vim.bo.lispwords = "define,lambda,let,do,dial,profile,feature,fragment,counter,rule,secret,"
  .. "taint-source,taint-sink,belief,prior,decision,test,classifier,judge,result-rule,advice,router,extend,replace,shadow,public"

-- No root_dir: the server finds each file's policy folder itself.
vim.lsp.start({ name = "bdsl", cmd = { "bdsl", "lsp" } })
