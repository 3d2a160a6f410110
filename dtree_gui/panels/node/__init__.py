"""The Node panel and its parts."""
