; What JavaScript and TypeScript share.
;; family: ecmascript
;; this: this
;; super: super
;; constructor: constructor
;; index: index
;; unknown: null undefined any unknown object
;; unwraps: get find pop shift at findLast
;; keeps: filter slice concat sort reverse values bind
;; common: push unshift splice map forEach reduce some every includes indexOf join split replace trim match test exec
;; common: set has add delete clear keys entries then catch finally call apply toString toJSON startsWith endsWith
;; common: next resolve reject on off once emit write end close log warn error info debug fill flat parse stringify
;; structural
;; implicit: toString toJSON valueOf then
;; invokes: call apply
;; property-word: get set

(function_declaration name: (_) @name parameters: (_) @parameters) @function
(generator_function_declaration name: (_) @name parameters: (_) @parameters) @function
(method_definition name: (_) @name parameters: (_) @parameters (#set! method)) @function
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] (#set! method)) @function
((assignment_expression left: (member_expression object: (_) @_exports property: (_) @name) right: [(arrow_function) (function_expression)]) @function
  (#any-of? @_exports "exports" "module.exports"))
((assignment_expression
  left: (member_expression object: (member_expression object: (identifier) @owner property: (_) @_prototype) property: (_) @name)
  right: (function_expression)) @function
  (#eq? @_prototype "prototype"))
(export_statement "default" value: [(arrow_function) (function_expression)] @function (#set! name "default"))
(export_statement "default" value: (class) @class (#set! name "default"))
(export_statement "default" value: [(object) (new_expression)] @variable @value (#set! name "default"))
((assignment_expression left: (_) @_exports right: [(arrow_function) (function_expression)] @function)
  (#eq? @_exports "module.exports") (#set! name "default"))
((assignment_expression left: (_) @_exports right: [(object) (new_expression)] @variable @value)
  (#eq? @_exports "module.exports") (#set! name "default"))
((assignment_expression left: (member_expression object: (_) @_exports property: (_) @name) right: (_) @value) @variable
  (#any-of? @_exports "exports" "module.exports") (#not-match? @value "^[A-Za-z_$][A-Za-z0-9_$]*$"))
(class_declaration name: (_) @name) @class
(variable_declarator name: (identifier) @name value: (class)) @class
((call_expression function: (identifier) @_test arguments: (arguments . [(string) (template_string)] @name)) @test
  (#any-of? @_test "it" "test"))
(program (lexical_declaration (variable_declarator name: (identifier) @name value: (_)? @value) @variable))
(program (variable_declaration (variable_declarator name: (identifier) @name value: (_)? @value) @variable))
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name value: (_)? @value) @variable))
(assignment_expression left: (member_expression object: (this) property: (_) @name) right: (_) @value) @field
([(variable_declarator value: (object [(pair key: (property_identifier) @name value: (_) @value) (shorthand_property_identifier) @name @value] @field))
  (export_statement value: (object [(pair key: (property_identifier) @name value: (_) @value) (shorthand_property_identifier) @name @value] @field))
  (assignment_expression right: (object [(pair key: (property_identifier) @name value: (_) @value) (shorthand_property_identifier) @name @value] @field))]
  (#set! entry))
(decorator) @decorator
(return_statement [(identifier) (this) (new_expression) (call_expression)] @return)

(import_statement (import_clause (named_imports (import_specifier name: (_) @name alias: (_)? @as) @import)) source: (_) @source)
(import_statement (import_clause (identifier) @as @import) source: (_) @source (#set! member "default"))
(import_statement (import_clause (namespace_import (identifier) @as) @import) source: (_) @source)
(export_statement (export_clause (export_specifier name: (_) @name alias: (_)? @as) @import) source: (_) @source)
(export_statement (export_clause (export_specifier name: (_) @name alias: (_) @as) @import) !source)
(export_statement (namespace_export (identifier) @as) @import source: (_) @source)
(export_statement "*" @import source: (_) @source (#set! all))
(export_statement "default" @import declaration: (_ name: (_) @name) (#set! as "default"))
(export_statement "default" @import value: (identifier) @name (#set! as "default"))
; A component that is wrapped, as by `memo(Row)`.
(export_statement "default" @import value: (call_expression arguments: (arguments . (identifier) @name)) (#set! as "default"))
(export_statement (export_clause (export_specifier name: (identifier) @key !alias)) !source)
((assignment_expression left: (_) @_exports @import right: (identifier) @name) (#eq? @_exports "module.exports") (#set! as "default"))
((assignment_expression left: (member_expression object: (_) @_exports property: (_) @as) @import right: (identifier) @name)
  (#any-of? @_exports "exports" "module.exports"))

[(statement_block) (arrow_function) (function_expression) (for_in_statement) (catch_clause)] @scope
(variable_declarator name: (identifier) @binding value: (_)? @value)
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @binding @member) value: (_) @value)
(variable_declarator name: (object_pattern (pair_pattern key: (_) @member value: (identifier) @binding)) value: (_) @value)
(for_in_statement left: (identifier) @binding right: (_) @element)
(call_expression function: (member_expression object: (_) @element) arguments: (arguments . (arrow_function parameter: (identifier) @binding)))
(arrow_function parameter: (identifier) @binding)
(shorthand_property_identifier_pattern) @binding
(array_pattern (identifier) @binding)
(rest_pattern (identifier) @binding)
(pair_pattern value: (identifier) @binding)
(catch_clause parameter: (identifier) @binding)
(function_expression name: (identifier) @key)

((call_expression function: (_) @_require arguments: (arguments . (string) @source)) @require (#any-of? @_require "require" "import"))
(call_expression function: (_) @callee) @call
(decorator [(identifier) (member_expression)] @callee) @call
(new_expression constructor: (_) @callee) @call
(member_expression object: (_) @object property: (_) @member) @access
(await_expression (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(binary_expression left: (_) @inner operator: ["??" "||"]) @same
(subscript_expression object: (_) @inner) @unwrap
[(identifier) (shorthand_property_identifier)] @use

; Express and Fastify. A client's `get` looks the same, so the router must be called so, or the framework imported.
((call_expression
  function: (member_expression object: (_) @router property: (_) @verb)
  arguments: (arguments . (string) @address . (_)) @handlers) @route
  (#any-of? @verb "get" "post" "put" "patch" "delete" "head" "options" "all") (#match? @address "^.[/*]")
  (#match? @router "^(this[.])?[A-Za-z]*([Aa]pp|[Rr]outer|[Rr]outes|[Ss]erver|[Ff]astify)($|[ \n]*[.](get|post|put|patch|delete|use)[(])"))
((call_expression
  function: (member_expression object: (identifier) @router property: (_) @verb)
  arguments: (arguments . (string) @address . (_)) @handlers) @route
  (#any-of? @verb "get" "post" "put" "patch" "delete" "head" "options" "all") (#match? @address "^.[/*]")
  (#not-any-of? @router "axios" "client" "http" "request") (#set! needs "express fastify hono"))
((call_expression
  function: (member_expression
    object: [(call_expression function: (member_expression object: (_) @router property: (_) @_route) arguments: (arguments . (string) @address .))
             (call_expression function: (member_expression
               object: [(call_expression function: (member_expression object: (_) @router property: (_) @_route) arguments: (arguments . (string) @address .))
                        (call_expression function: (member_expression
                          object: (call_expression function: (member_expression object: (_) @router property: (_) @_route) arguments: (arguments . (string) @address .))))]))]
    property: (_) @verb)
  arguments: (_) @handlers @route)
  (#eq? @_route "route") (#any-of? @verb "get" "post" "put" "patch" "delete" "all"))
((call_expression
  function: (member_expression object: (_) @router property: (_) @_route)
  arguments: (arguments . (object (pair key: (_) @_method value: (_) @verb) (pair key: (_) @_url value: (string) @address)) @handlers)) @route
  (#eq? @_route "route") (#eq? @_method "method") (#any-of? @_url "url" "path"))
((call_expression
  function: (member_expression object: (_) @router property: (_) @_route)
  arguments: (arguments . (object (pair key: (_) @_url value: (string) @address) (pair key: (_) @_method value: (_) @verb)) @handlers)) @route
  (#eq? @_route "route") (#eq? @_method "method") (#any-of? @_url "url" "path"))
((call_expression function: (member_expression object: (_) @router property: (_) @_use) arguments: (arguments . (string) @prefix (_) @mounted .))
  (#eq? @_use "use"))
((call_expression
  function: (member_expression object: (_) @router property: (_) @_register)
  arguments: (arguments . (_) @mounted . (object (pair key: (_) @_prefix value: (string) @prefix))))
  (#eq? @_register "register") (#eq? @_prefix "prefix"))
