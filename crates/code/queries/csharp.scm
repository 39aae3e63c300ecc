;; this: this
;; super: base
;; implicit-this
;; overloads
;; visible: everywhere
;; test: [Fact [Theory [Test
;; unknown: var null object dynamic
;; transparent: Task ValueTask Nullable
;; unwraps: First FirstOrDefault Single Last Dequeue
;; keeps: Where ToList ToArray OrderBy ConfigureAwait
;; common: Add Remove Contains Clear Count Any Select ToString Equals GetHashCode Dispose Write WriteLine Read Invoke

(method_declaration returns: (_) @type name: (_) @name parameters: (_) @parameters) @function
(local_function_statement type: (_) @type name: (_) @name parameters: (_) @parameters) @function
(constructor_declaration name: (_) @name parameters: (_) @parameters) @function
(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(enum_member_declaration name: (_) @name) @variant
(base_list [(identifier) (qualified_name) (generic_name)] @base)
(property_declaration type: (_) @type name: (_) @name) @field
(field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @field

[(block) (lambda_expression) (foreach_statement)] @scope
(parameter type: (_)? @type name: (_) @binding)
(local_declaration_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @binding (_) @value .)))
(local_declaration_statement (variable_declaration type: (_) @type (variable_declarator name: (_) @binding)))
(foreach_statement type: (_) @type left: (identifier) @binding right: (_) @element)
(implicit_parameter) @binding

(invocation_expression function: (_) @callee arguments: (_) @arguments) @call
((object_creation_expression type: (_) @callee arguments: (_)? @arguments) @call (#set! type))
(member_access_expression expression: _ @object name: (_) @member) @access
(conditional_access_expression condition: (_) @object (member_binding_expression name: (_) @member)) @access
(generic_name (identifier) @inner) @same
(await_expression (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(element_access_expression expression: (_) @inner) @unwrap
(cast_expression type: (_) @type) @typed
(identifier) @use
(object_creation_expression type: (_) @of initializer: (initializer_expression (assignment_expression left: (identifier) @key)))
(argument name: (_) @key)
[(using_directive) @group (namespace_declaration name: (_) @group) (file_scoped_namespace_declaration name: (_) @group)]
