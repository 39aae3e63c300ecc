;; qualifier: readonly typeof extends
;; nothing: null undefined void never
;; transparent: Promise PromiseLike Awaited Readonly Partial Required NonNullable Pick Omit ReturnType InstanceType

(function_declaration name: (_) @name parameters: (_) @parameters return_type: (_) @type) @function
(method_definition name: (_) @name parameters: (_) @parameters return_type: (_) @type (#set! method)) @function
(variable_declarator name: (identifier) @name value: (arrow_function return_type: (_) @type)) @function
(abstract_method_signature name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @function
(interface_body (method_signature name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @function)
(ambient_declaration (class_declaration body: (class_body (method_signature name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @function)))
(type_alias_declaration value: (object_type (method_signature name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @function))
(property_signature name: (_) @name type: (type_annotation (function_type parameters: (_) @parameters return_type: (_) @type)) (#set! method)) @function
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function
(abstract_class_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name value: (_) @type) @alias
(internal_module name: (_) @name) @module
(enum_body [(property_identifier) @name @variant (enum_assignment name: (_) @name) @variant])
(extends_clause value: (_) @base)
(program (lexical_declaration (variable_declarator type: (type_annotation (type_identifier) @base) value: (object))))
(program (export_statement (lexical_declaration (variable_declarator type: (type_annotation (type_identifier) @base) value: (object)))))
[(property_signature name: (_) @optional "?") (method_signature name: (_) @optional "?")]
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @field
(interface_body (property_signature name: (_) @name type: (_)? @type) @field)
(type_alias_declaration value: (object_type (property_signature name: (_) @name type: (_)? @type) @field))
(variable_declarator value: [(as_expression . (object (pair key: (property_identifier) @name value: (_) @value) @field))
                             (satisfies_expression . (object (pair key: (property_identifier) @name value: (_) @value) @field))] (#set! entry))
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name type: (_)? @type) @field
(program (lexical_declaration (variable_declarator name: (identifier) @name type: (_) @type value: [(new_expression) (call_expression) (null) (undefined) (array)]) @variable))
(program (lexical_declaration (variable_declarator name: (identifier) @name type: (_) @type !value) @variable))

[(function_type) (function_signature) (method_signature) (call_signature)] @scope
(required_parameter pattern: (identifier) @binding type: (_) @type)
(optional_parameter pattern: (identifier) @binding type: (_) @type)
(required_parameter pattern: (object_pattern (shorthand_property_identifier_pattern) @binding @member) type: (_) @type)
(call_expression
  function: (member_expression object: (_) @element)
  arguments: (arguments . (arrow_function parameters: (formal_parameters . (required_parameter pattern: (identifier) @binding)))))
(required_parameter pattern: (identifier) @binding)
(optional_parameter pattern: (identifier) @binding)
(variable_declarator name: (identifier) @binding type: (_) @type)
(type_parameter name: (_) @binding constraint: (_)? @type (#set! hoisted))
(index_signature name: (_) @key)
(function_signature name: (_) @key)

(non_null_expression (_) @inner) @same
(satisfies_expression . (_) @inner) @same
(as_expression (_) @value . (_) @type .) @typed
(nested_type_identifier module: (_) @object name: (_) @member) @access
(type_identifier) @use
((formal_parameters (_ type: (_) @parameter)) (#not-match? @parameter "^:\\s*[{]"))
(variable_declarator type: (type_annotation (_) @of) value: (object (pair key: (property_identifier) @key)))
[(as_expression . (object (pair key: (property_identifier) @key)) . (_) @of)
 (satisfies_expression . (object (pair key: (property_identifier) @key)) . (_) @of)]
[(call_expression function: (_) @of arguments: (arguments (object (pair key: (property_identifier) @key))))
 (new_expression constructor: (_) @of arguments: (arguments (object (pair key: (property_identifier) @key))))]
([(call_expression function: (_) @of arguments: (arguments (object (shorthand_property_identifier) @key)))
  (new_expression constructor: (_) @of arguments: (arguments (object (shorthand_property_identifier) @key)))]
  (#set! shorthand))
[(function_declaration return_type: (type_annotation (_) @of) body: (statement_block (return_statement (object (pair key: (property_identifier) @key)))))
 (method_definition return_type: (type_annotation (_) @of) body: (statement_block (return_statement (object (pair key: (property_identifier) @key)))))
 (arrow_function return_type: (type_annotation (_) @of) body: (statement_block (return_statement (object (pair key: (property_identifier) @key)))))]
