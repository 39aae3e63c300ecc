;; family: Python
