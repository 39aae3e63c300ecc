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
(class_declaration name: (_) @name) @class
(variable_declarator name: (identifier) @name value: (class)) @class
((call_expression function: (identifier) @_test arguments: (arguments . [(string) (template_string)] @name)) @test
  (#any-of? @_test "it" "test"))
(program (lexical_declaration (variable_declarator name: (identifier) @name value: (_)? @value) @variable))
(program (variable_declaration (variable_declarator name: (identifier) @name value: (_)? @value) @variable))
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name value: (_)? @value) @variable))
(assignment_expression left: (member_expression object: (this) property: (_) @name) right: (_) @value) @field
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

[(statement_block) (arrow_function) (function_expression) (for_in_statement) (catch_clause)] @scope
(variable_declarator name: (identifier) @binding value: (_)? @value)
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @binding @member) value: (_) @value)
(variable_declarator name: (object_pattern (pair_pattern key: (_) @member value: (identifier) @binding)) value: (_) @value)
(for_in_statement left: (identifier) @binding right: (_) @element)
(call_expression function: (member_expression object: (_) @element) arguments: (arguments . (arrow_function parameter: (identifier) @binding)))
(arrow_function parameter: (identifier) @binding)
(shorthand_property_identifier_pattern) @binding
(array_pattern (identifier) @binding)

((call_expression function: (_) @_require arguments: (arguments . (string) @source)) @require (#any-of? @_require "require" "import"))
(call_expression function: (_) @callee) @call
(new_expression constructor: (_) @callee) @call
(member_expression object: (_) @object property: (_) @member) @access
(await_expression (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(binary_expression left: (_) @inner operator: ["??" "||"]) @same
(subscript_expression object: (_) @inner) @unwrap
(arguments [(identifier) (member_expression)] @mention)
(pair value: (identifier) @mention)
(shorthand_property_identifier) @mention
