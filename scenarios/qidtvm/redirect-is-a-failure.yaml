# Only a status below 300 counts. This shows QI's side, with a stand-in and no receiver.
name: A redirect, a 4xx and a timeout are all failures
provider: qidtvm
agents:
  - {name: moved, responds: [301, 404, timeout, 204]}
steps:
  - emit: {type: quota_lock.quota_lock_status_change, as: lock}
  - advance: idle
  - expect: {event: lock, statuses: [301, 404, none, 204], outcome: delivered}
