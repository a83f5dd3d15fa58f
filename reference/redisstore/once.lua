-- The client sends a script again when its reply is lost. once makes the second run give the
-- first one's answer: it keeps a receipt, under the id of the call, for longer than any call lasts.
-- work returns 1 if it changed something. Otherwise it can simply run again.
local function once(call, work)
	local receipt = 'nodionbot:receipt:' .. call
	if redis.call('EXISTS', receipt) == 1 or work() then
		redis.call('SET', receipt, '', 'EX', 60) -- also the second time, so that WAIT has a write to wait for
		return 1
	end
	return false
end
