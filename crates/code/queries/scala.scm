;; only-calls
;; this: this
;; super: super
;; constructor: apply this
;; implicit-this
;; overloads
;; visible: everywhere
;; folder-modules
;; test: @Test
;; unknown: null Any AnyRef
;; nothing: Unit Nothing
;; builtin: println print require assert implicitly summon
;; unwraps: get getOrElse next
;; keeps: copy filter filterNot sortBy find take drop orElse
;; common: map flatMap foreach fold foldLeft collect exists forall contains size length isEmpty nonEmpty head tail toString
;; common: toList toSeq mkString apply equals hashCode append close write read split trim

(extension_definition parameters: (parameters . (parameter type: (_) @owner)) body: (function_definition name: (_) @name return_type: (_)? @type) @function)
(function_definition name: (_) @name . parameters: (parameters) @parameters return_type: (_)? @type) @function
(function_definition name: (_) @name return_type: (_)? @type) @function
(function_declaration name: (_) @name . parameters: (parameters) @parameters return_type: (_)? @type) @function
(function_declaration name: (_) @name return_type: (_)? @type) @function
((call_expression function: (call_expression function: (identifier) @_test arguments: (arguments . (string) @name))) @test
  (#any-of? @_test "test" "it" "property"))
((infix_expression left: (string) @name operator: (identifier) @_test right: (block)) @test (#eq? @_test "in"))
(class_definition name: (_) @name) @class
(enum_definition name: (_) @name) @class
(trait_definition name: (_) @name) @interface
(object_definition name: (_) @name @type (#set! companion)) @class
(package_object name: (_) @name) @module
(type_definition name: (_) @name type: (_)? @type) @alias
(simple_enum_case name: (_) @name) @variant
(full_enum_case name: (_) @name) @variant
(extends_clause [(type_identifier) (generic_type) (stable_type_identifier)] @base)
(class_parameter name: (_) @name type: (_) @type) @field
(compilation_unit [(val_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) (var_definition pattern: (identifier) @name type: (_)? @type value: (_) @value)] @variable)
(package_object body: (template_body (val_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) @variable))
(template_body [(val_definition pattern: (identifier) @name type: (_)? @type value: (_) @value) (var_definition pattern: (identifier) @name type: (_)? @type value: (_) @value)] @field)
(template_body [(val_declaration name: (_) @name type: (_) @type) (var_declaration name: (_) @name type: (_) @type)] @field)
(given_definition name: (_) @name return_type: (_) @type) @variable
(function_definition !return_type body: [(call_expression) (instance_expression) (identifier) (field_expression)] @return)
((identifier) @spelled (#match? @spelled "^`"))

; A package need not lie in the folder of its name, so a top-level name is found without its import.
((import_declaration (identifier) @source . (identifier) .) @group (#match? @source "^[A-Z]"))
((import_declaration (identifier) @_object . (identifier) @name .) @import (#match? @_object "^[A-Z]"))
((import_declaration (identifier) @source . (namespace_selectors) @group) (#match? @source "^[A-Z]"))
((import_declaration (identifier) @_object . (namespace_selectors (identifier) @name @import)) (#match? @_object "^[A-Z]"))
((import_declaration (identifier) @name . (namespace_wildcard)) @import (#match? @name "^[A-Z]") (#set! all))
(arrow_renamed_identifier name: (_) @name alias: (identifier) @as) @import
(as_renamed_identifier name: (_) @name alias: (identifier) @as) @import
(import_declaration (identifier) @key)
(namespace_selectors (identifier) @key)
(package_identifier (identifier) @key)

[(block) (indented_block) (lambda_expression) (for_expression) (case_clause) (extension_definition)] @scope
(parameter name: (_) @binding type: (_) @type)
(binding name: (_) @binding type: (_)? @type)
(type_parameters name: (identifier) @binding)
(block [(val_definition pattern: (identifier) @binding type: (_)? @type value: (_) @value) (var_definition pattern: (identifier) @binding type: (_)? @type value: (_) @value)])
(indented_block [(val_definition pattern: (identifier) @binding type: (_)? @type value: (_) @value) (var_definition pattern: (identifier) @binding type: (_)? @type value: (_) @value)])
(case_clause [(val_definition pattern: (identifier) @binding type: (_)? @type value: (_) @value) (var_definition pattern: (identifier) @binding type: (_)? @type value: (_) @value)])
(enumerator . (identifier) @binding "<-" . (_) @element)
(enumerator . (identifier) @binding "=" . (_) @value)
(call_expression function: (field_expression value: (_) @element) arguments: (_ . (lambda_expression parameters: (identifier) @binding)))
(lambda_expression parameters: (identifier) @binding)
(typed_pattern pattern: (identifier) @binding type: (_) @type)
; In a pattern, a name that starts with a capital is a constant.
([(tuple_pattern (identifier) @binding) (case_class_pattern pattern: (identifier) @binding) (case_clause pattern: (identifier) @binding)]
  (#match? @binding "^[a-z]"))

; A second list of arguments belongs to the same call.
(call_expression function: (call_expression) @inner) @same
(call_expression function: (_) @callee arguments: (arguments) @arguments) @call
(call_expression function: (_) @callee) @call
((instance_expression . [(type_identifier) (generic_type) (stable_type_identifier)] @callee arguments: (_)? @arguments) @call (#set! type))
(infix_expression left: (_) @object operator: (identifier) @member) @call
(field_expression value: (_) @object field: (_) @member) @access
(stable_type_identifier . (_) @object (type_identifier) @member .) @access
(stable_identifier . (_) @object (identifier) @member .) @access
(generic_function function: (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(ascription_expression . (_) @value (_) @type .) @typed

(call_expression function: (_) @of arguments: (arguments (assignment_expression left: (identifier) @key)))
(arguments (assignment_expression left: (identifier) @key))
[(identifier) (type_identifier)] @use
