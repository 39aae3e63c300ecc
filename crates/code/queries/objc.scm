;; this: self instancetype
;; super: super
;; only-calls
;; implicit-this
;; instantiate: alloc new
;; qualifier: nullable nonnull __kindof __weak __strong __block __unsafe_unretained IBOutlet
;; transparent: id
;; builtin: open close read write time free malloc exit sleep
;; unknown: nil Nil NULL Class __auto_type typeof __typeof __typeof__
;; unwraps: objectAtIndex: firstObject lastObject anyObject
;; keeps: init copy mutableCopy retain autorelease class self
;; common: count length description hash isEqual: addObject: removeObject: objectForKey: setObject:forKey: valueForKey:
;; common: release dealloc name close

(method_definition (method_type (_) @type) . (identifier) @name) @function
(protocol_declaration (method_declaration (method_type (_) @type) . (identifier) @name) @function)
(qualified_protocol_interface_declaration (method_declaration (method_type (_) @type) . (identifier) @name) @function)
(class_interface "@interface" . (identifier) @name superclass: (_)) @class
(class_interface "@interface" . (identifier) @name @type "(") @extension
(class_interface "@interface" . (identifier) @name) @class
(class_implementation "@implementation" . (identifier) @name @type) @extension
(protocol_declaration "@protocol" . (identifier) @name) @interface
(class_interface superclass: (_) @base)
(class_interface (parameterized_arguments (type_name) @base))
(class_interface (protocol_reference_list (identifier) @base))
(protocol_declaration (protocol_reference_list (identifier) @base))
(struct_declaration [(type_identifier) (typedefed_specifier) (generic_specifier) (primitive_type) (sized_type_specifier) (struct_specifier)] @type (struct_declarator [
  (identifier) @name
  (array_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: (identifier) @name)
  (function_declarator declarator: (parenthesized_declarator (block_pointer_declarator declarator: (identifier) @name)))
  (pointer_declarator declarator: (function_declarator declarator: (parenthesized_declarator (block_pointer_declarator declarator: (identifier) @name))))])) @field
((translation_unit (declaration type: (_) @type declarator: [
  (identifier) @name
  (_ declarator: [(identifier) @name (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)])])] @_declarator) @variable)
  (#not-match? @_declarator "^[^=]*\\(") (#not-match? @variable "^extern\\s[^=]*$"))
((implementation_definition (declaration type: (_) @type declarator: [
  (identifier) @name
  (_ declarator: [(identifier) @name (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)])])] @_declarator) @variable)
  (#not-match? @_declarator "^[^=]*\\(") (#not-match? @variable "^extern\\s[^=]*$"))
(declaration (storage_class_specifier "extern") declarator: [(identifier) @key (pointer_declarator declarator: (identifier) @key)])
; An enum does not hold its constants, which are seen everywhere.
(enum_specifier name: (_) @name @class body: (_))

; A method's name is its whole selector, `put:into:`.
((method_definition (method_type) . (identifier) @spelled . (method_parameter)) (#set! suffix ":"))
((method_definition (method_type) . (identifier) @spelled (identifier) @part . (method_parameter)) (#set! suffix ":"))
((method_declaration (method_type) . (identifier) @spelled . (method_parameter)) (#set! suffix ":"))
((method_declaration (method_type) . (identifier) @spelled (identifier) @part . (method_parameter)) (#set! suffix ":"))
((message_expression receiver: (_) . method: (_) @spelled . ":") (#set! suffix ":"))
((message_expression receiver: (_) . method: (_) @spelled method: (_) @part) (#set! suffix ":"))

[(method_declaration) (block_literal) (for_statement)] @scope
(method_parameter (method_type (_) @type) (identifier) @binding)
(for_statement type: (_) @type (pointer_declarator declarator: (identifier) @binding))
(for_statement type: (_) @type . (identifier) @binding)

(message_expression receiver: (_) @object . method: (_) @member) @call
((selector_expression "(" @object) @call @member @spelled (#set! skip "("))
(cast_expression type: (_) @type) @typed
(subscript_expression argument: (_) @inner) @unwrap

[(method_declaration (identifier) @key) (method_definition (identifier) @key) (property_attribute (identifier) @key)]
(message_expression method: (_) @key)
(class_interface category: (_) @key)
(class_implementation category: (_) @key)
(property_implementation (identifier) @key)
[(identifier) (type_identifier)] @use
