;; property-word: val var
;; this: this
;; super: super
;; constructor: constructor
;; implicit-this
;; overloads
;; visible: everywhere
;; folder-modules
;; test: @Test @ParameterizedTest @RepeatedTest
;; qualifier: out in suspend
;; unknown: null Any
;; nothing: Unit Nothing
;; transparent: Lazy
;; builtin: require check error println print listOf setOf mapOf arrayOf lazy with run repeat
;; unwraps: get first last single firstOrNull lastOrNull singleOrNull find getValue getOrNull next removeLast await
;; keeps: apply also takeIf takeUnless copy filter filterNot sorted sortedBy reversed toList toSet toMutableList
;; keeps: asSequence iterator drop take distinct
;; common: add addAll put remove size isEmpty isNotEmpty contains clear equals hashCode toString length append close
;; common: let run map flatMap forEach any all none count joinToString to write read invoke set trim split replace

(function_declaration (receiver_type) @owner (simple_identifier) @name (function_value_parameters) @parameters . [(user_type) (nullable_type)] @type) @function
(function_declaration (receiver_type) @owner (simple_identifier) @name (function_value_parameters) @parameters) @function
(function_declaration (simple_identifier) @name (function_value_parameters) @parameters . [(user_type) (nullable_type)] @type) @function
(function_declaration (simple_identifier) @name (function_value_parameters) @parameters) @function
(secondary_constructor "constructor" @name (function_value_parameters) @parameters) @function
(class_declaration "interface" (type_identifier) @name) @interface
(class_declaration (type_identifier) @name) @class
(object_declaration (type_identifier) @name) @class
(type_alias (type_identifier) @name "=" . (_) @type) @alias
(enum_entry (simple_identifier) @name) @variant
(class_declaration (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)]))
(object_declaration (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)]))
(class_parameter (binding_pattern_kind) . (simple_identifier) @name . (_) @type) @field
(property_declaration (receiver_type) @owner (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @type)) @function
(class_body (property_declaration (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @type) (getter)) @function)
(class_body (property_declaration (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @type) "=" . (_) @value) @field)
(class_body (property_declaration (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @type)) @field)
(enum_class_body (property_declaration (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @type)) @field)
(source_file (property_declaration (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @type) "=" . (_) @value) @variable)
(source_file (property_declaration (variable_declaration (simple_identifier) @name [(user_type) (nullable_type)]? @type)) @variable)
(function_declaration (function_body "=" . (_) @return))
((simple_identifier) @spelled (#match? @spelled "^`"))

; A package need not lie in the folder of its name, so a top-level name is found without its import.
((import_header (identifier (simple_identifier) @source . (simple_identifier) .)) @group (#match? @source "^[A-Z]") (#not-match? @source "^Companion$"))
((import_header (identifier (simple_identifier) @source . (simple_identifier) @_companion . (simple_identifier) .)) @group (#eq? @_companion "Companion"))
(import_header (identifier (simple_identifier) @name @import .) (import_alias (type_identifier) @as))
((import_header (identifier (simple_identifier) @_type . (simple_identifier) @name @import .)) @_whole (#match? @_type "^[A-Z]") (#not-match? @_whole "\\*|\\sas\\s"))
((import_header (identifier (simple_identifier) @name @import .) (wildcard_import)) (#match? @name "^[A-Z]") (#set! all))
[(identifier (simple_identifier) @key) (import_alias (type_identifier) @key)]

[(statements) (lambda_literal) (anonymous_function) (for_statement) (catch_block) (when_expression) (setter)] @scope
(parameter . (simple_identifier) @binding . (_) @type)
(parameter_with_optional_type (simple_identifier) @binding)
((class_parameter (simple_identifier) @binding . [(user_type) (nullable_type) (function_type)] @type) @_plain (#not-match? @_plain "\\bva[lr]\\s"))
(type_parameter (type_identifier) @binding (user_type)? @type)
(catch_block (simple_identifier) @binding . (user_type) @type)
(statements (property_declaration (variable_declaration (simple_identifier) @binding [(user_type) (nullable_type)]? @type) "=" . (_) @value))
(statements (property_declaration (variable_declaration (simple_identifier) @binding [(user_type) (nullable_type)]? @type)))
(when_subject (variable_declaration (simple_identifier) @binding) . (_) @value)
(for_statement (variable_declaration (simple_identifier) @binding) . (_) @element)
(multi_variable_declaration (variable_declaration (simple_identifier) @binding))
(lambda_parameters (variable_declaration (simple_identifier) @binding [(user_type) (nullable_type)] @type))
((call_expression (navigation_expression . (_) @value (navigation_suffix (simple_identifier) @_method))
  (call_suffix (annotated_lambda (lambda_literal [(lambda_parameters . (variable_declaration (simple_identifier) @binding)) "{" @binding]))))
  (#any-of? @_method "let" "also" "takeIf" "takeUnless" "use"))
(call_expression (navigation_expression . (_) @element)
  (call_suffix (annotated_lambda (lambda_literal [(lambda_parameters . (variable_declaration (simple_identifier) @binding) .) "{" @binding]))))
(lambda_parameters (variable_declaration (simple_identifier) @binding))
(lambda_literal "{" @binding @spelled (#set! word "it"))

; A trailing lambda is one more argument, and may make a second call around the first.
(call_expression . (call_expression) @inner (call_suffix . (annotated_lambda))) @same
(call_expression . [(simple_identifier) (navigation_expression)] @callee (call_suffix (value_arguments) @arguments .)) @call
(call_expression . [(simple_identifier) (navigation_expression)] @callee) @call
(infix_expression . (_) @object . (simple_identifier) @member . (_)) @call
((constructor_invocation (user_type) @callee (value_arguments) @arguments) @call (#set! type))
(constructor_delegation_call ["this" "super"] @callee (value_arguments) @arguments) @call
(navigation_expression . (_) @object (navigation_suffix (simple_identifier) @member)) @access
(directly_assignable_expression . (_) @object . (navigation_suffix (simple_identifier) @member)) @access
(callable_reference . (type_identifier) @object (simple_identifier) @member) @access @use
(callable_reference . (simple_identifier) @inner .) @same @use
(user_type (type_identifier) @object . (type_identifier) @member) @access
(this_expression (type_identifier) @inner) @same
(super_expression "super" @inner) @same
(postfix_expression . (_) @inner) @same
(elvis_expression . (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(indexing_expression . (_) @inner) @unwrap
(as_expression (_) @type .) @typed

(call_expression . (_) @of (call_suffix (value_arguments (value_argument . (simple_identifier) @key "="))))
(value_argument . (simple_identifier) @key "=")
[(simple_identifier) (type_identifier) (interpolated_identifier)] @use
