# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# drivers: bonding
#
# Records real services in a guest, for looking at the page: before.pwr has a storm, and after.pwr has
# none. Test drivers stand in for the sleep states and the meters.

# shellcheck source=tests/guest/data/services.sh
. /data/services.sh

load testidle
load testmeter meter=server
load pwrtrace
modprobe bonding miimon=20
ip link set bond0 up
cp /data/billing/worker.py .
cat >pipeline.py <<-'END'
	import queue, threading, time

	def forward(source, sink):
	    while True:
	        sink.put(source.get())

	def feed(sink):
	    while True:
	        time.sleep(0.02)
	        sink.put(0)

	queues = [queue.Queue() for _ in range(3)]
	for pair in zip(queues, queues[1:]):
	    threading.Thread(target=forward, args=pair).start()
	print("ready", flush=True)
	feed(queues[0])
END
start_service ingest.service python3 pipeline.py
start_service billing.service python3 worker.py
billing=$!

kill -STOP $billing
(sleep 3 && kill -CONT $billing && sleep 4 && kill -STOP $billing) &
pwrread record -d 10 --stacks -o /out/before.pwr
pwrread record -d 6 --stacks -o /out/after.pwr
for service in ingest billing; do
	stop_service $service.service
done
