;; this: $this self static
;; super: parent
;; sigil: $
;; constructor: __construct
;; visible: everywhere
;; test: #[Test]
;; nothing: null void
;; unknown: null mixed object callable

(function_definition name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @function
(method_declaration name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @function
(class_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)
(const_element . (name) @name) @variable
(enum_case name: (_) @name) @variant
(property_declaration type: (_)? @type (property_element name: (_) @name)) @field
(property_promotion_parameter type: (_)? @type name: (_) @name) @field
((assignment_expression left: (member_access_expression object: (_) @_this name: (name) @name) right: (_) @value) @field (#eq? @_this "$this"))

[(anonymous_function) (arrow_function)] @scope
(simple_parameter type: (_)? @type name: (_) @binding)
(property_promotion_parameter type: (_)? @type name: (_) @binding)
(assignment_expression left: (variable_name) @binding right: (_) @value)
(foreach_statement (_) . (variable_name) @binding)

(function_call_expression function: (_) @callee) @call
(member_call_expression object: (_) @object name: (_) @member) @call
(nullsafe_member_call_expression object: (_) @object name: (_) @member) @call
(scoped_call_expression scope: (_) @object name: (_) @member) @call
(object_creation_expression [(name) (qualified_name)] @callee) @call
(member_access_expression object: (_) @object name: (_) @member) @access
(qualified_name (name) @inner .) @same
(parenthesized_expression (_) @inner) @same
(class_constant_access_expression . (_) @object (name) @member .) @access
(scoped_property_access_expression scope: (_) @object name: (_) @member) @access
(name) @use
(variable_name (name) @key)
(argument name: (_) @key)
[(namespace_use_declaration) (namespace_name)] @group
