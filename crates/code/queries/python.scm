;; this: self cls
;; super: super
;; constructor: __init__
;; index: __init__
;; dotted-modules
;; redefines
;; nothing: None
;; unknown: None Any object Callable
;; transparent: Optional Union Annotated Final ClassVar Type type Awaitable Coroutine Mapped
;; unwraps: get pop popleft setdefault
;; keeps: copy values
;; common: append extend insert remove clear index count sort reverse keys items update add discard join split strip
;; common: lstrip rstrip replace format startswith endswith lower upper encode decode find read write close flush seek
;; common: open exists resolve group match search sub send put wait set run start debug info warning error
;; common: __init__ __new__ __enter__ __exit__ __getitem__ __setitem__ __setattr__ __getattr__ __repr__ __eq__
;; plain-decorator: staticmethod classmethod property cached_property abstractmethod overload override functools lru_cache cache
;; protocol: Protocol
;; plain-base: object ABC Generic Protocol
;; property: @property cached_property .setter .deleter
;; invokes: delay apply_async s si signature send defer enqueue remote

(function_definition name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @function
(class_definition name: (_) @name) @class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(decorator) @decorator
(class_definition body: (block (expression_statement (assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @field)))
((assignment left: (attribute object: (identifier) @_this attribute: (_) @name) type: (_)? @type right: (_)? @value) @field (#eq? @_this "self"))
((assignment left: (identifier) @name type: (_)? @type right: (_)? @value) @variable (#set! top))
(return_statement [(identifier) (call) (attribute) (await)] @return)

(import_statement name: (dotted_name . (identifier) @source)) @import
(import_statement name: (aliased_import name: (_) @source alias: (_) @as) @import)
(import_from_statement module_name: (_) @source name: (dotted_name) @name @import)
(import_from_statement module_name: (_) @source name: (aliased_import name: (_) @name alias: (_) @as) @import)
(import_from_statement module_name: (_) @source (wildcard_import) @import (#set! all))

[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(typed_parameter . (identifier) @binding type: (_) @type)
(typed_default_parameter name: (_) @binding type: (_) @type)
(default_parameter name: (_) @binding)
(parameters (identifier) @binding)
(list_splat_pattern (identifier) @binding)
(dictionary_splat_pattern (identifier) @binding)
(lambda_parameters (identifier) @binding)
(assignment left: (identifier) @binding type: (_)? @type right: (_)? @value)
(named_expression name: (_) @binding value: (_) @value)
(as_pattern . (_) @value alias: (as_pattern_target (identifier) @binding))
(for_statement left: (identifier) @binding right: (_) @element)
(for_in_clause left: (identifier) @binding right: (_) @element (#set! hoisted))
(pattern_list (identifier) @binding)
(tuple_pattern (identifier) @binding)

((call function: (_) @callee) @call (#not-eq? @callee "super"))
((call function: (identifier) @inner) @same (#eq? @inner "super"))
(decorator [(identifier) (attribute)] @callee) @call
(attribute object: (_) @object attribute: (_) @member) @access
(await (_) @inner) @same
(parenthesized_expression (_) @inner) @same
(boolean_operator right: (_) @inner) @same
(conditional_expression . (_) @inner) @same
(subscript value: (_) @inner) @unwrap
(identifier) @use
(call function: (_) @of arguments: (argument_list (keyword_argument name: (_) @key)))
(keyword_argument name: (_) @key)

; Flask, whose verbs are an option, and FastAPI.
((decorated_definition
  (decorator (call
    function: (attribute object: (_) @router attribute: (_) @_route)
    arguments: (argument_list . (string) @address (keyword_argument name: (_) @_methods value: (_) @verb)))) @route
  definition: (_ name: (_) @handler))
  (#any-of? @_route "route" "api_route") (#eq? @_methods "methods"))
((decorated_definition
  (decorator (call function: (attribute object: (_) @router attribute: (_) @verb) arguments: (argument_list . (string) @address))) @route
  definition: (_ name: (_) @handler))
  (#any-of? @verb "route" "api_route" "get" "post" "put" "patch" "delete" "head" "options" "websocket")
  (#match? @address "^[rf]?.(/|.$)") (#set! verb "GET"))
((call function: (attribute object: (_) @router attribute: (_) @_add) arguments: (argument_list . (string) @address) @handlers) @route
  (#any-of? @_add "add_url_rule" "add_api_route"))
((call function: (_) @_make arguments: (argument_list (keyword_argument name: (_) @_option value: (string) @prefix))) @mounted
  (#any-of? @_make "APIRouter" "fastapi.APIRouter" "Blueprint" "flask.Blueprint") (#any-of? @_option "prefix" "url_prefix") (#set! own))
((call
  function: (attribute object: (_) @router attribute: (_) @_add)
  arguments: (argument_list . (_) @mounted (keyword_argument name: (_) @_option value: (string) @prefix)))
  (#any-of? @_add "include_router" "register_blueprint") (#any-of? @_option "prefix" "url_prefix"))
((call function: (attribute object: (_) @router attribute: (_) @_add) arguments: (argument_list . (_) @mounted))
  (#any-of? @_add "include_router" "register_blueprint"))

; Django.
((call function: (identifier) @_path arguments: (argument_list . (string) @prefix . (call function: (_) @_include arguments: (argument_list . (string) @mounted))))
  (#any-of? @_path "path" "re_path" "url") (#eq? @_include "include") (#set! module))
((call function: (identifier) @_path arguments: (argument_list . (string) @prefix . (call function: (_) @_include arguments: (argument_list . (list) @within))))
  (#any-of? @_path "path" "re_path" "url") (#eq? @_include "include"))
((call function: (identifier) @_path arguments: (argument_list . (string) @address . (_) @handlers)) @route
  (#any-of? @_path "path" "re_path" "url") (#not-match? @handlers "^include") (#set! needs "django.urls django.conf.urls"))
((call function: (attribute attribute: (_) @_register) arguments: (argument_list . (string) @address . (_) @handlers)) @route
  (#eq? @_register "register") (#set! needs "rest_framework rest_framework.routers"))
