;; folder-modules
;; unknown: nil any
;; qualifier: chan
;; common: String Error Close Read Write Len Lock Unlock Add Done Wait Err Get Set Run Reset Bytes Next Errorf Fatalf
;; structural
;; implicit: init String GoString Format Error Unwrap Is As ServeHTTP RoundTrip Read Write Close Seek ReadAt WriteTo ReadFrom
;; implicit: Len Less Swap Push Pop Scan Value Set MarshalJSON UnmarshalJSON MarshalText UnmarshalText MarshalYAML UnmarshalYAML
;; implicit: MarshalBinary UnmarshalBinary MarshalXML UnmarshalXML GobEncode GobDecode LogValue
;; methods-beside-type
;; exact-imports

(function_declaration name: (_) @name parameters: (_) @parameters result: (parameter_list . (parameter_declaration type: (_) @type))) @function
(function_declaration name: (_) @name parameters: (_) @parameters result: (_)? @type) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name result: (parameter_list . (parameter_declaration type: (_) @type))) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name result: (_)? @type) @function
(method_elem name: (_) @name result: (_)? @type) @function
(type_spec name: (_) @name type: (interface_type)) @interface
(type_spec name: (_) @name type: [(slice_type) (array_type) (map_type)] @type) @class
(type_spec name: (_) @name) @class
(type_alias name: (_) @name type: (_) @type) @alias
(field_declaration name: (_) @name type: (_) @type) @field
(field_declaration !name type: (_) @base)
(type_elem (_) @base)
(source_file (const_declaration (const_spec name: (_) @name type: (_)? @type) @variable))
(source_file (var_declaration (var_spec name: (_) @name type: (_)? @type value: (expression_list . (_) @value)?) @variable))

(source_file (var_declaration (var_spec_list (var_spec name: (_) @name type: (_)? @type value: (expression_list . (_) @value)?) @variable)))
(package_clause (_) @package)
(method_declaration parameters: (parameter_list (_ name: (_)? @_name type: (_) @takes)))
(method_elem parameters: (parameter_list (_ name: (_)? @_name type: (_) @takes)))
(method_declaration result: (parameter_list (_ name: (_)? @_name type: (_) @gives)))
(method_elem result: (parameter_list (_ name: (_)? @_name type: (_) @gives)))
((method_declaration result: (_) @gives) (#not-match? @gives "^[(]"))
((method_elem result: (_) @gives) (#not-match? @gives "^[(]"))

(import_spec name: (dot) path: (_) @source (#set! all)) @import
(import_spec name: (package_identifier) @as path: (_) @source) @import
(import_spec !name path: (_) @source) @import

[(block) (func_literal) (function_type) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (type_case) (default_case) (communication_case)] @scope
(type_parameter_declaration name: (_) @binding type: (_) @type (#set! hoisted))
(variadic_parameter_declaration name: (_) @binding)
(const_spec name: (_) @binding)
(type_switch_statement alias: (expression_list (_) @binding))
(receive_statement left: (expression_list (identifier) @binding) right: (_) @element)
(parameter_declaration name: (_) @binding type: (_) @type)
(var_spec name: (_) @binding type: (_)? @type value: (expression_list . (_) @value)?)
(short_var_declaration left: (expression_list . (identifier) @binding) right: (expression_list . (_) @value))
(short_var_declaration left: (expression_list (identifier) @binding))
(range_clause left: (expression_list (_) . (identifier) @binding) right: (_) @element)
(range_clause left: (expression_list . (identifier) @binding))

((call_expression function: (identifier) @_make arguments: (argument_list . (_) @type)) @typed (#any-of? @_make "new" "make"))
((call_expression function: (identifier) @_append arguments: (argument_list . (_) @inner)) @same (#eq? @_append "append"))
(call_expression function: (_) @callee) @call
(qualified_type package: (_) @object name: (_) @member) @access
(slice_expression operand: (_) @inner) @same
(selector_expression operand: (_) @object field: (_) @member) @access
(unary_expression operand: (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(index_expression operand: (_) @inner) @unwrap
(composite_literal type: (_) @type) @typed
(type_assertion_expression type: (_) @type) @typed
[(identifier) (type_identifier)] @use
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @of body: (literal_value (keyed_element . (literal_element (identifier) @key))))
(composite_literal
  type: [(slice_type element: (_) @of) (array_type element: (_) @of) (implicit_length_array_type element: (_) @of)]
  body: (literal_value (literal_element (literal_value (keyed_element . (literal_element (identifier) @key))))))
(composite_literal
  type: (map_type value: (_) @of)
  body: (literal_value (keyed_element (_) . (literal_element (literal_value (keyed_element . (literal_element (identifier) @key)))))))

; net/http, gin, echo and chi.
((call_expression
  function: (selector_expression operand: (_) @router field: (_) @verb)
  arguments: (argument_list . [(interpreted_string_literal) (raw_string_literal)] @address . (_)) @handlers) @route
  (#any-of? @verb "Handle" "HandleFunc" "GET" "POST" "PUT" "PATCH" "DELETE" "HEAD" "OPTIONS" "Any")
  (#match? @address "^.([A-Z]+ +)?(/|.$)"))
((call_expression
  function: (selector_expression operand: (identifier) @router field: (_) @verb)
  arguments: (argument_list . (interpreted_string_literal) @address . (_)) @handlers) @route
  (#any-of? @verb "Get" "Post" "Put" "Patch" "Delete") (#match? @address "^./") (#set! needs "chi fiber"))
((call_expression
  function: (selector_expression operand: (_) @router field: (_) @_group)
  arguments: (argument_list . (interpreted_string_literal) @prefix)) @mounted
  (#eq? @_group "Group") (#set! own))
((call_expression function: (_) @mounted arguments: (argument_list . [(identifier) (call_expression)] @router))
  (#match? @mounted "[Rr]egist|[Rr]oute|[Mm]ount") (#set! needs "gin echo fiber"))
((call_expression function: (selector_expression field: (_) @_route) arguments: (argument_list . (interpreted_string_literal) @prefix . (func_literal) @within))
  (#eq? @_route "Route"))
