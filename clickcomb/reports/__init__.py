"""Questions and their answers. Every figure is computed in HQL.

text or URL -> Query (query.py) -> Plan (compiler.py) -> Answer, with its notices (runner.py)
"""
