package server

type Body = body

var FetchFields, BatchFields = fetchFields, batchFields
