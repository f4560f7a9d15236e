local mine = protocol { name = "mine", requests = { write = "Stores a value" } }
function mine.on_request.write() end
