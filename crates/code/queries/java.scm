;; this: this
;; super: super
;; implicit-this
;; overloads
;; implicit: toString equals hashCode finalize clone readObject writeObject readResolve
;; plain-decorator: Override Deprecated SuppressWarnings SafeVarargs Nullable NonNull
;; visible: everywhere
;; folder-modules
;; dotted-modules
;; test: @Test @ParameterizedTest @RepeatedTest
;; qualifier: final extends
;; unknown: var null Object
;; unwraps: get orElse orElseThrow orElseGet next poll getFirst getLast
;; keeps: stream filter values iterator findFirst toList sorted
;; common: add put remove size isEmpty contains clear equals hashCode toString length append close run map forEach write read

(method_declaration type: (_) @type name: (_) @name parameters: (_) @parameters) @function
(constructor_declaration name: (_) @name parameters: (_) @parameters) @function
(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(annotation_type_declaration name: (_) @name) @interface
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @name)) @field
(enum_constant name: (_) @name) @variant
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @name)) @field
(record_declaration parameters: (formal_parameters (formal_parameter type: (_) @type name: (_) @name) @field))

((import_declaration (scoped_identifier scope: (_) @source name: (_) @name) .) @import (#not-match? @import "static"))
((import_declaration (scoped_identifier) @source (asterisk)) @import (#not-match? @import "static") (#set! all))
(import_declaration "static" (scoped_identifier scope: (scoped_identifier name: (_) @name)) . (#set! all)) @import
(import_declaration "static" (scoped_identifier name: (_) @name) (asterisk) (#set! all)) @import
(package_declaration) @group

[(block) (lambda_expression) (enhanced_for_statement)] @scope
(formal_parameter type: (_) @type name: (_) @binding)
(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @binding value: (_)? @value))
(enhanced_for_statement type: (_) @type name: (_) @binding value: (_) @element)
(resource type: (_) @type name: (_) @binding value: (_) @value)
(lambda_expression parameters: (identifier) @binding)
(inferred_parameters (identifier) @binding)
(catch_formal_parameter (catch_type) @type name: (_) @binding)
(instanceof_expression right: (_) @type name: (_) @binding)
(spread_parameter (variable_declarator name: (_) @binding))
(type_parameter . (_) @binding (#set! hoisted))

(method_invocation object: (_) @object name: (_) @member arguments: (_) @arguments) @call
(method_invocation !object name: (_) @callee arguments: (_) @arguments) @call
((object_creation_expression type: (_) @callee arguments: (_) @arguments) @call (#set! type))
(explicit_constructor_invocation constructor: (_) @callee arguments: (_) @arguments) @call
(field_access object: (_) @object field: (_) @member) @access
(method_reference . (_) @object (identifier) @member .) @access
(parenthesized_expression (_) @inner) @same
(array_access array: (_) @inner) @unwrap
(cast_expression type: (_) @type) @typed
(scoped_type_identifier . (_) @object (type_identifier) @member .) @access
[(identifier) (type_identifier)] @use
(element_value_pair key: (_) @key)

; Spring.
((class_declaration
  (modifiers (annotation name: (_) @_mapping arguments: (annotation_argument_list
    [(string_literal) @prefix (element_value_pair key: (_) @_key value: (string_literal) @prefix)])))
  body: (_) @within)
  (#eq? @_mapping "RequestMapping") (#any-of? @_key "value" "path"))
((method_declaration
  (modifiers (annotation name: (_) @verb arguments: (annotation_argument_list
    [(string_literal) @address (element_value_array_initializer . (_) @address)
     (element_value_pair key: (_) @_key value: [(string_literal) @address (element_value_array_initializer . (_) @address)])])) @route)
  name: (_) @handler)
  (#match? @verb "^(Get|Post|Put|Patch|Delete)Mapping$") (#any-of? @_key "value" "path"))
((method_declaration
  (modifiers (annotation name: (_) @_mapping arguments: (annotation_argument_list
    [(string_literal) @address (element_value_pair key: (_) @_key value: (string_literal) @address)]) @verb) @route)
  name: (_) @handler)
  (#eq? @_mapping "RequestMapping") (#any-of? @_key "value" "path"))
((method_declaration (modifiers [(marker_annotation name: (_) @verb) (annotation name: (_) @verb)] @route) name: (_) @handler)
  (#match? @verb "^(Get|Post|Put|Patch|Delete|Request)Mapping$"))
