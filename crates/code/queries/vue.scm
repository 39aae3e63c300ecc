; A template names the methods of `export default { methods: … }`.
;; sees-default
