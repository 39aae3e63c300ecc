;; property-word: get set
;; this: this
;; super: super
;; implicit-this
;; visible: everywhere
;; unknown: null dynamic Object Function
;; nothing: void Never
;; transparent: Future FutureOr
;; builtin: print identical test testWidgets group expect setUp tearDown
;; unwraps: first last single firstOrNull removeLast removeAt firstWhere lastWhere singleWhere elementAt putIfAbsent
;; keeps: values reversed where toList toSet sublist skip take cast
;; common: add addAll remove clear contains containsKey map forEach any every fold join split trim toString write writeln
;; common: length isEmpty isNotEmpty first last indexOf substring startsWith endsWith replaceAll then listen close call

(function_declaration signature: (function_signature return_type: (_)? @type name: (_) @name)) @function
(local_function_declaration (function_signature return_type: (_)? @type name: (_) @name)) @function
(getter_declaration signature: (getter_signature return_type: (_)? @type name: (_) @name)) @function
(setter_declaration signature: (setter_signature name: (_) @name)) @function
(method_declaration signature: (method_signature [
  (function_signature return_type: (_)? @type name: (_) @name)
  (getter_signature return_type: (_)? @type name: (_) @name)
  (setter_signature name: (_) @name)
  (operator_signature operator: (_) @name)
  (constructor_signature . (identifier) @type . (identifier) @name)
  (constructor_signature . (identifier) @type @name . (formal_parameter_list))
  (factory_constructor_signature . (identifier) @type . (identifier) @name)
  (factory_constructor_signature . (identifier) @type @name . (formal_parameter_list))])) @function
(member_declaration (declaration [
  (function_signature return_type: (_)? @type name: (_) @name)
  (getter_signature return_type: (_)? @type name: (_) @name)
  (setter_signature name: (_) @name)
  (operator_signature operator: (_) @name)
  (constructor_signature . (identifier) @type . (identifier) @name)
  (constructor_signature . (identifier) @type @name . (formal_parameter_list))
  (constant_constructor_signature . (identifier) @type . (identifier) @name)
  (constant_constructor_signature . (identifier) @type @name . (formal_parameter_list))
  (redirecting_factory_constructor_signature . (identifier) @type . (identifier) @name)
  (redirecting_factory_constructor_signature . (identifier) @type @name . (formal_parameter_list))])) @function
((call_expression function: (identifier) @_test arguments: (arguments . (string_literal) @name)) @test (#any-of? @_test "test" "testWidgets"))
(class_declaration "interface" name: (_) @name) @interface
(class_declaration name: (_) @name) @class
(mixin_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(extension_type_declaration name: (extension_type_name . (identifier) @name)) @class
(extension_declaration class: (_) @name @type) @extension
(type_alias (type_identifier) @name "=" . (_) @type) @alias
(type_alias (type_identifier) @name) @alias
(enum_entry name: (_) @name) @variant
(superclass type: (_) @base)
(mixins (type) @base)
(interfaces (type) @base)
(mixin_declaration (type) @base)
(extension_type_representation type: (_) @type name: (_) @name) @field
(declaration (type)? @type (initialized_identifier_list (initialized_identifier name: (_) @name value: (_)? @value) @field))
(declaration (type)? @type (static_final_declaration_list (static_final_declaration name: (_) @name value: (_)? @value) @field))
(top_level_variable_declaration (type)? @type (initialized_identifier_list (initialized_identifier name: (_) @name value: (_)? @value) @variable))
(top_level_variable_declaration (type)? @type (static_final_declaration_list (static_final_declaration name: (_) @name value: (_)? @value) @variable))

; A plain import brings in every name, and those are found without it.
((configurable_uri (uri) @spelled) (#match? @spelled "^.package:") (#set! prefix "lib/") (#set! skip "/"))
((configurable_uri (uri) @spelled) (#not-match? @spelled ":") (#set! prefix "./"))
(import_specification (configurable_uri . (uri) @source) alias: (_) @as) @import
(combinator (identifier) @key)

[(block) (function_expression) (function_type) (for_statement) (for_element) (if_statement) (conditional_expression) (try_statement) (switch_statement_case) (switch_expression_case)] @scope
(formal_parameter (type) @type name: (_) @binding)
(call_expression function: (member_expression object: (_) @element)
  arguments: (arguments . (function_expression parameters: (formal_parameter_list . (formal_parameter . (identifier) @binding) .))))
(formal_parameter (identifier) @binding)
(super_formal_parameter name: (_) @binding)
(type_parameter name: (_) @binding bound: (_)? @type)
(initialized_variable_declaration (type)? @type name: (_) @binding value: (_)? @value)
(initialized_variable_declaration (type)? @type (initialized_identifier name: (_) @binding value: (_)? @value))
(for_statement (type)? @type name: (_) @binding value: (_) @element)
(for_element (type)? @type name: (_) @binding value: (_) @element)
(try_statement (type) @type . (catch_clause exception: (_) @binding))
(catch_clause (identifier) @binding)
((type_test_expression . (identifier) @binding (type_test (type) @type) @_test) (#not-match? @_test "^is\\s*!") (#not-match? @binding "^_"))
(object_pattern . (type_identifier) @type ":" . (variable_pattern name: (_) @binding @member))
(variable_pattern (type)? @type name: (_) @binding)

(call_expression function: (_) @callee) @call
((new_expression type: (_) @callee) @call (#set! type))
((const_object_expression type: (_) @callee) @call (#set! type))
((redirecting_factory_constructor_signature target: (_) @callee @call) (#set! type))
((annotation name: (_) @callee) @call (#match? @call "\\)$"))
(initializer_list_entry "super" @object (identifier) @member) @call
(initializer_list_entry "super" @callee . (arguments)) @call
(redirection "this" @object (identifier) @member) @call
(cascade . (_) @object (cascade_section . (cascade_call_expression property: (_) @member) @call))
(cascade . (_) @object (cascade_section . (cascade_selector (identifier) @member) @access))
(member_expression object: _ @object property: (_) @member) @access
(null_aware_member_expression object: _ @object property: (_) @member) @access
(assignable_expression object: _ @object property: (_) @member) @access
(field_formal_parameter "this" @object name: (_) @member) @access
(field_initializer name: (_) @member @access (#set! object "this"))
(constant_pattern (identifier) @object . (identifier) @member) @access
(type (type_identifier) @object . (type_identifier) @member) @access
(cascade . (_) @inner) @same
(instantiation_expression function: (_) @inner) @same
(await_expression (_) @inner) @same
(null_assertion_expression value: (_) @inner) @same
(if_null_expression . (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(index_expression object: (_) @inner) @unwrap
(type_cast_expression (type_cast (type) @type)) @typed

(call_expression function: (_) @of arguments: (arguments (named_argument (label (identifier) @key))))
(object_pattern . (type_identifier) @of (label (identifier) @key))
(object_pattern . (type_identifier) @of ":" . (variable_pattern name: (_) @key))
(label (identifier) @key)
(extension_declaration name: (_) @key)
[(identifier) (type_identifier) (identifier_dollar_escaped)] @use
