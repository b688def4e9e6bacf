#include "textflag.h"

// A kill(2) from outside the PID namespace has si_code 0 and si_pid 0, which no process inside can forge.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	MOVL 8(SI), AX  // si_code
	ORL  16(SI), AX // si_pid
	JNZ  inside
	MOVL $143, DI
	MOVL $231, AX   // exit_group
	SYSCALL

inside:
	RET

TEXT restorer<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $15, AX // rt_sigreturn
	SYSCALL
	INT  $3

TEXT ·termHandler(SB), NOSPLIT, $0-16
	LEAQ handler<>(SB), AX
	MOVQ AX, handler+0(FP)
	LEAQ restorer<>(SB), AX
	MOVQ AX, restorer+8(FP)
	RET
