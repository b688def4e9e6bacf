#include "textflag.h"

// A kill(2) from outside the PID namespace has si_code 0 and si_pid 0, which no process inside can forge.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	MOVWU 8(R1), R2  // si_code
	MOVWU 16(R1), R3 // si_pid
	ORR   R3, R2
	CBNZ  R2, inside
	MOVD  $143, R0
	MOVD  $94, R8    // exit_group
	SVC

inside:
	RET

TEXT restorer<>(SB), NOSPLIT|NOFRAME, $0
	MOVD $139, R8 // rt_sigreturn
	SVC
	UNDEF

TEXT ·termHandler(SB), NOSPLIT, $0-16
	MOVD $handler<>(SB), R0
	MOVD R0, handler+0(FP)
	MOVD $restorer<>(SB), R0
	MOVD R0, restorer+8(FP)
	RET
