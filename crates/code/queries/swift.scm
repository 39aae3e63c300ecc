;; property-word: var
;; this: self Self
;; super: super
;; constructor: init
;; implicit-this
;; overloads
;; visible: everywhere
;; test: @Test
;; qualifier: some any inout borrowing consuming sending
;; unknown: nil Any AnyObject
;; nothing: Void Never
;; transparent: Optional
;; builtin: print min max abs zip fatalError precondition assert type
;; unwraps: removeFirst removeLast popLast next randomElement
;; keeps: filter sorted reversed dropFirst dropLast prefix suffix shuffled
;; common: append insert remove removeAll contains count isEmpty first last map flatMap compactMap forEach reduce joined
;; common: description hash encode decode index split write read hasPrefix hasSuffix init

; The grammar gives a type the field `name` too, so types are told by their kind.
(function_declaration "func" . (_) @name "->" . [(user_type) (optional_type) (array_type) (opaque_type) (existential_type)] @type) @function
(function_declaration "func" . (simple_identifier) @name) @function
(protocol_function_declaration "func" . (simple_identifier) @name "->" . (_) @type) @function
(protocol_function_declaration "func" . (simple_identifier) @name) @function
(init_declaration "init" @name) @function
(deinit_declaration "deinit" @name) @function
(subscript_declaration "subscript" @name) @function
(class_declaration "extension" . (_) @name @type) @extension
(class_declaration (type_identifier) @name) @class
(protocol_declaration (type_identifier) @name) @interface
(typealias_declaration (type_identifier) @name "=" . (_) @type) @alias
(associatedtype_declaration (type_identifier) @name) @alias
(enum_entry (simple_identifier) @name @variant)
(inheritance_specifier (user_type) @base)
(class_body (property_declaration (pattern (simple_identifier) @name) (type_annotation (_) @type .) (computed_property)) @function)
(enum_class_body (property_declaration (pattern (simple_identifier) @name) (type_annotation (_) @type .) (computed_property)) @function)
(class_body (property_declaration (pattern (simple_identifier) @name) (type_annotation (_) @type .)? value: (_)? @value) @field)
(enum_class_body (property_declaration (pattern (simple_identifier) @name) (type_annotation (_) @type .)? value: (_)? @value) @field)
(protocol_property_declaration (pattern (simple_identifier) @name) (type_annotation (_) @type .)) @field
(source_file (property_declaration (pattern (simple_identifier) @name) (type_annotation (_) @type .)? value: (_)? @value) @variable)
((simple_identifier) @spelled (#match? @spelled "^`"))

; An import names a whole module, and all of a repository's modules are searched.
(import_declaration (identifier (simple_identifier) @key))

[(statements) (lambda_literal) (for_statement) (if_statement) (while_statement) (switch_entry) (catch_block)] @scope
(parameter (simple_identifier) @binding . [(user_type) (optional_type) (array_type) (opaque_type) (existential_type)] @type)
(parameter (simple_identifier) @binding . (parameter_modifiers) . (_) @type)
(parameter (simple_identifier) @binding . [(function_type) (tuple_type) (dictionary_type) (metatype) (protocol_composition_type)])
(type_parameter . (type_identifier) @binding (user_type)? @type)
(statements (property_declaration (pattern (simple_identifier) @binding) (type_annotation (_) @type .)? value: (_)? @value))
(statements (property_declaration (pattern (pattern (simple_identifier) @binding))))
(if_statement (value_binding_pattern) . (simple_identifier) @binding . (type_annotation (_) @type .))
(if_statement (value_binding_pattern) . (simple_identifier) @binding . "=" . (_) @value)
(guard_statement (value_binding_pattern) . (simple_identifier) @binding . (type_annotation (_) @type .))
(guard_statement (value_binding_pattern) . (simple_identifier) @binding . "=" . (_) @value)
(while_statement (value_binding_pattern) . (simple_identifier) @binding . "=" . (_) @value)
(for_statement item: (pattern (simple_identifier) @binding) collection: (_) @element)
(for_statement item: (pattern (pattern (simple_identifier) @binding)))
(switch_pattern (pattern (pattern (value_binding_pattern) (simple_identifier) @binding)))
(switch_pattern (pattern (value_binding_pattern) (pattern (simple_identifier) @binding)))
(lambda_parameter (simple_identifier) @binding . [(user_type) (optional_type) (array_type)] @type)
(call_expression . (navigation_expression . (_) @element)
  (call_suffix (lambda_literal [(lambda_function_type (lambda_function_type_parameters . (lambda_parameter (simple_identifier) @binding) .)) "{" @binding])))
(lambda_parameter (simple_identifier) @binding)
(lambda_literal "{" @binding @spelled (#set! word "$0"))

(call_expression . (_) @inner (call_suffix (value_arguments "["))) @unwrap
(call_expression . [(simple_identifier) (navigation_expression) (prefix_expression)] @callee (call_suffix . [(value_arguments "(") (lambda_literal)])) @call
(call_expression . [(try_expression) (await_expression) (call_expression)] @inner) @same
; The grammar binds an operator more tightly than a call: it reads `a + f(b)` as `(a + f)(b)`.
(call_expression . (prefix_expression operation: (bang) target: (_) @callee @call))
(call_expression . [(additive_expression rhs: (_) @callee @call) (multiplicative_expression rhs: (_) @callee @call)])
((constructor_expression (user_type) @callee) @call (#set! type))
(navigation_expression . (_) @object (navigation_suffix (simple_identifier) @member)) @access
; `.red` is a member of whichever type is expected.
(prefix_expression "." @object target: (simple_identifier) @member) @access
(pattern "." @object . (simple_identifier) @member) @access
(user_type (type_identifier) @object . (type_identifier) @member) @access
(try_expression (_) @inner .) @same
(await_expression (_) @inner .) @same
(postfix_expression target: (_) @inner operation: (bang)) @same
(nil_coalescing_expression . (_) @inner) @same
(tuple_expression . (_) @inner .) @same
(as_expression (as_operator) . (_) @type) @typed

(call_expression . (_) @of (call_suffix (value_arguments (value_argument (value_argument_label (simple_identifier) @key)))))
(value_argument_label (simple_identifier) @key)
(parameter external_name: (simple_identifier) @key)
(enum_type_parameters (simple_identifier) @key)
(tuple_type_item (simple_identifier) @key)
[(simple_identifier) (type_identifier)] @use
