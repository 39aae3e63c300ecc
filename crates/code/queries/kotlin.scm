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

(function_declaration [(user_type) (nullable_type)] @owner . name: (_) @name (function_value_parameters) @parameters . [(user_type) (nullable_type)] @type) @function
(function_declaration [(user_type) (nullable_type)] @owner . name: (_) @name (function_value_parameters) @parameters) @function
(function_declaration name: (_) @name (function_value_parameters) @parameters . [(user_type) (nullable_type)] @type) @function
(function_declaration name: (_) @name (function_value_parameters) @parameters) @function
(secondary_constructor "constructor" @name (function_value_parameters) @parameters) @function
(class_declaration "interface" name: (_) @name) @interface
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @class
(type_alias type: (_) @name [(user_type) (nullable_type) (function_type)] @type) @alias
(enum_entry (identifier) @name) @variant
(class_declaration (delegation_specifiers (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)])))
(object_declaration (delegation_specifiers (delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base) (explicit_delegation (user_type) @base)])))
(class_parameter ["val" "var"] (identifier) @name . [(user_type) (nullable_type) (function_type)] @type) @field
(property_declaration [(user_type) (nullable_type)] @owner . (variable_declaration . (identifier) @name [(user_type) (nullable_type)]? @type)) @function
(class_body (property_declaration (variable_declaration (identifier) @name [(user_type) (nullable_type)]? @type) (getter)) @function)
(class_body (property_declaration (variable_declaration (identifier) @name [(user_type) (nullable_type)]? @type) "=" . (_) @value) @field)
(class_body (property_declaration (variable_declaration (identifier) @name [(user_type) (nullable_type)]? @type)) @field)
(enum_class_body (property_declaration (variable_declaration (identifier) @name [(user_type) (nullable_type)]? @type)) @field)
(source_file (property_declaration (variable_declaration (identifier) @name [(user_type) (nullable_type)]? @type) "=" . (_) @value) @variable)
(source_file (property_declaration (variable_declaration (identifier) @name [(user_type) (nullable_type)]? @type)) @variable)
(function_body "=" . (_) @return)
((identifier) @spelled (#match? @spelled "^`"))

; A package need not lie in the folder of its name, so a top-level name is found without its import.
((import (qualified_identifier (identifier) @source . (identifier) .)) @group (#match? @source "^[A-Z]") (#not-match? @group "\\*"))
(import (qualified_identifier (identifier) @name .) (identifier) @as) @import
((import (qualified_identifier (identifier) @_type . (identifier) @name .) .) @import (#match? @_type "^[A-Z]") (#not-match? @import "\\*"))
((import (qualified_identifier (identifier) @name .) "*") @import (#match? @name "^[A-Z]") (#set! all))
(qualified_identifier (identifier) @key)

[(block) (lambda_literal) (anonymous_function) (for_statement) (catch_block) (when_expression)] @scope
(parameter . (identifier) @binding . (_) @type)
((class_parameter (identifier) @binding . [(user_type) (nullable_type) (function_type)] @type) @_plain (#not-match? @_plain "\\bva[lr]\\s"))
(type_parameter (identifier) @binding (user_type)? @type)
(catch_block (identifier) @binding . (user_type) @type)
(setter (identifier) @binding)
(block (property_declaration (variable_declaration (identifier) @binding [(user_type) (nullable_type)]? @type) "=" . (_) @value))
(block (property_declaration (variable_declaration (identifier) @binding [(user_type) (nullable_type)]? @type)))
(lambda_literal (property_declaration (variable_declaration (identifier) @binding [(user_type) (nullable_type)]? @type) "=" . (_) @value))
(lambda_literal (property_declaration (variable_declaration (identifier) @binding [(user_type) (nullable_type)]? @type)))
(when_subject (variable_declaration (identifier) @binding) . (_) @value)
(for_statement (variable_declaration (identifier) @binding) . (_) @element)
(multi_variable_declaration (variable_declaration (identifier) @binding))
(lambda_parameters (variable_declaration (identifier) @binding [(user_type) (nullable_type)] @type))
((call_expression (navigation_expression . (_) @value (identifier) @_method .)
  (annotated_lambda (lambda_literal [(lambda_parameters . (variable_declaration (identifier) @binding)) "{" @binding])))
  (#any-of? @_method "let" "also" "takeIf" "takeUnless" "use"))
(call_expression (navigation_expression . (_) @element)
  (annotated_lambda (lambda_literal [(lambda_parameters . (variable_declaration (identifier) @binding) .) "{" @binding])))
(lambda_parameters (variable_declaration (identifier) @binding))
(lambda_literal "{" @binding @spelled (#set! word "it"))

; A trailing lambda makes a second call around the first.
(call_expression . (call_expression) @inner . (annotated_lambda)) @same
(call_expression . [(identifier) (navigation_expression)] @callee (value_arguments)? @arguments) @call
(infix_expression . (_) @object . (identifier) @member . (_)) @call
((constructor_invocation (user_type) @callee (value_arguments) @arguments) @call (#set! type))
(constructor_delegation_call ["this" "super"] @callee (value_arguments) @arguments) @call
(navigation_expression . (_) @object (identifier) @member .) @access
(callable_reference . (user_type) @object (identifier) @member) @access @use
(callable_reference . (identifier) @inner .) @same @use
(this_expression "this@" (identifier) @inner) @same
(super_expression "super" @inner) @same
(unary_expression argument: (_) @inner operator: "!!") @same
(binary_expression left: (_) @inner operator: "?:") @same
(parenthesized_expression (_) @inner) @same
(index_expression . (_) @inner) @unwrap
(as_expression right: (_) @type) @typed
(user_type (identifier) @object . (identifier) @member) @access

(call_expression . (_) @of (value_arguments (value_argument . (identifier) @key "=")))
(value_argument . (identifier) @key "=")
(return_expression label: (identifier) @key)
(identifier) @use
