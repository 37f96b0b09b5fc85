

	/host:CPU
worker"
SessionRunHÀ„=PÀ¨¥"7MatMulH€‰zP€’ôZ 
	long namedense/MatMul:MatMul