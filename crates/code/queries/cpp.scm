;; this: this
;; implicit-this
;; overloads
;; qualifier: class typename
;; unknown: auto nullptr
;; transparent: unique_ptr shared_ptr optional reference_wrapper
;; unwraps: at front back top
;; keeps: get value
;; common: size empty begin end push_back emplace_back insert erase clear find count data c_str reset swap length

((function_definition declarator: (function_declarator declarator: (identifier) @_test parameters: (parameter_list (_) . (_) @name))) @test
  (#any-of? @_test "TEST" "TEST_F" "TEST_P"))
(function_definition type: (_)? @type declarator: (function_declarator declarator: (qualified_identifier scope: (_) @owner name: [(identifier) (destructor_name) (operator_name)] @name) parameters: (_) @parameters)) @function
(function_definition type: (_) @type declarator: (_ (function_declarator declarator: (qualified_identifier scope: (_) @owner name: (identifier) @name) parameters: (_) @parameters))) @function
(function_definition type: (_)? @type declarator: (function_declarator declarator: [(field_identifier) (destructor_name) (operator_name)] @name parameters: (_) @parameters)) @function
(function_definition type: (_) @type declarator: (_ (function_declarator declarator: [(field_identifier) (identifier)] @name parameters: (_) @parameters))) @function
((function_definition !type declarator: (function_declarator declarator: (identifier) @name parameters: (_) @parameters)) @function
  (#not-any-of? @name "TEST" "TEST_F" "TEST_P"))
(field_declaration type: (_) @type declarator: (function_declarator declarator: (field_identifier) @name parameters: (_) @parameters) default_value: (_)) @function
(class_specifier name: (_) @name body: (_)) @class
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(namespace_definition name: (_) @name) @module
(alias_declaration name: (_) @name type: (_) @type) @alias
(field_declaration type: (_) @type declarator: (reference_declarator (field_identifier) @name)) @field

[(lambda_expression) (for_range_loop)] @scope
(field_declaration declarator: (function_declarator parameters: (_) @scope))
(parameter_declaration type: (_) @type declarator: (reference_declarator (identifier) @binding))
(declaration type: (_) @type declarator: (init_declarator declarator: (reference_declarator (identifier) @binding) value: (_) @value))
(for_range_loop type: (_) @type declarator: [(identifier) @binding (reference_declarator (identifier) @binding)] right: (_) @element)

((new_expression type: (_) @callee arguments: (_)? @arguments) @call (#set! type))
(qualified_identifier) @path
(template_function name: (_) @inner) @same
