(class_heritage (_) @base)
(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function
(field_definition property: (_) @name value: (_)? @value) @field
(call_expression function: (member_expression object: (_) @element) arguments: (arguments . (arrow_function parameters: (formal_parameters . (identifier) @binding))))
(formal_parameters (identifier) @binding)
(assignment_pattern left: (identifier) @binding)
