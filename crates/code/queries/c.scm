;; family: c
;; visible: everywhere
;; qualifier: struct union enum const volatile

(function_definition type: (_) @type declarator: (function_declarator declarator: (identifier) @name parameters: (_) @parameters)) @function
(function_definition type: (_) @type declarator: (pointer_declarator (function_declarator declarator: (identifier) @name parameters: (_) @parameters))) @function
(function_definition type: (_) @type declarator: (pointer_declarator (pointer_declarator (function_declarator declarator: (identifier) @name parameters: (_) @parameters)))) @function
(preproc_function_def name: (_) @name) @function
(preproc_def name: (_) @name value: (_)) @variable
(struct_specifier name: (_) @name body: (_)) @class
(union_specifier name: (_) @name body: (_)) @class
(enum_specifier name: (_) @name body: (_)) @class
((enumerator name: (_) @name) @variable (#set! outside))
(translation_unit (declaration type: (_) @type declarator: (init_declarator declarator: [(identifier) @name (_ declarator: (identifier) @name)])) @variable)
(type_definition type: (_) @type declarator: (type_identifier) @name) @alias
(field_declaration type: (_) @type declarator: [(field_identifier) @name (pointer_declarator (field_identifier) @name)]) @field

(compound_statement) @scope
(declaration declarator: (function_declarator parameters: (_) @scope))
(parameter_declaration type: (_) @type declarator: [(identifier) @binding (pointer_declarator (identifier) @binding)])
(declaration type: (_) @type declarator: [(identifier) @binding (pointer_declarator (identifier) @binding)])
(declaration type: (_) @type declarator: (init_declarator declarator: [(identifier) @binding (pointer_declarator (identifier) @binding)] value: (_) @value))

(call_expression function: (_) @callee arguments: (_) @arguments) @call
(field_expression argument: (_) @object field: (_) @member) @access
(pointer_expression argument: (_) @inner) @same
(parenthesized_expression (_) @inner) @same
[(identifier) (type_identifier)] @use
; A prototype is no use.
(function_declarator declarator: (identifier) @key)
(initializer_pair designator: (field_designator (_) @key) (#set! unknown))
