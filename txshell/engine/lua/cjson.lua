return {functions = {}, reset = function() end}
