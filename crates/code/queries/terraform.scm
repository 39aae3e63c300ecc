;; folder-modules

; Each has the name by which it is used: `var.region`, `aws_vpc.main`, `data.aws_ami.base`.
((block . (identifier) @_block . (string_lit) @name @spelled) @variable (#eq? @_block "variable") (#set! prefix "var."))
((block . (identifier) @_block . (string_lit) @name @spelled) @variable (#eq? @_block "output") (#set! prefix "output."))
((block . (identifier) @_block . (string_lit) @part . (string_lit) @name @spelled) @variable (#eq? @_block "resource") (#set! joint "."))
((block . (identifier) @part @_block . (string_lit) @part . (string_lit) @name @spelled) @variable (#any-of? @_block "data" "ephemeral") (#set! joint "."))
((block . (identifier) @_block . (string_lit) @name @spelled (body (attribute . (identifier) @_source . (expression) @value))) @variable
  (#eq? @_block "module") (#eq? @_source "source") (#set! prefix "module."))
((block . (identifier) @_block (body (attribute . (identifier) @name @spelled) @variable)) (#eq? @_block "locals") (#set! prefix "local."))

((attribute . (identifier) @_source . (expression) @require @source) (#eq? @_source "source"))
; A module's arguments set its variables.
((block . (identifier) @_block (body (attribute . (identifier) @_source . (expression) @object) (attribute . (identifier) @member @call @spelled)))
  (#eq? @_block "module") (#eq? @_source "source") (#set! prefix "var."))
((block . (identifier) @_block (body (attribute . (identifier) @member @call @spelled) (attribute . (identifier) @_source . (expression) @object)))
  (#eq? @_block "module") (#eq? @_source "source") (#set! prefix "var."))

; Nothing is called in Terraform, so every use counts as a call. The steps of `module.net.id` are siblings.
((_ (_) @_root . (get_attr (identifier) @object) . (get_attr) @member @call @spelled)
  (#match? @_root "(^|[^\\w.])module$") (#set! prefix "output"))
((_ (_) @_root . (get_attr (identifier) @object) . (index) . (get_attr) @member @call @spelled)
  (#match? @_root "(^|[^\\w.])module$") (#set! prefix "output"))
(get_attr (identifier) @callee @call @spelled (#set! dotted))
