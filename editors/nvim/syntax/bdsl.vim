" The tokens only. Names, and the inside of CEL, are coloured by the language server.
if exists("b:current_syntax")
  finish
endif

syntax match bdslComment /;.*/ contains=@Spell
syntax match bdslOption /[^ \t()]\@<!:[^ \t();]\+/
syntax match bdslNumber /[^ \t()]\@<![-+]\?\.\?\d[0-9.eE+-]*[^ \t();]\@!/
syntax region bdslString start=/"/ end=/"/
syntax region bdslCel matchgroup=Special start=/`/ end=/`/
syntax sync fromstart

highlight default link bdslComment Comment
highlight default link bdslOption Label
highlight default link bdslNumber Number
highlight default link bdslString String

let b:current_syntax = "bdsl"
