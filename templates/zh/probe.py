"""探针示例：检查 `config/` 下的每个 JSON 文件都能解析。

把它复制为 `probes/config.py`，改成你要检查的内容，再登记：

    shiftkit probe add config "python probes/config.py"

探针在项目根目录运行，不提问，也不改文件。退出码 0 表示通过。
报告只显示输出的末尾，所以最重要的信息要最后打印。
"""

import json
import sys
from pathlib import Path


def main() -> int:
    paths = sorted(Path("config").rglob("*.json"))
    if not paths:
        # 什么都没检查，不能算通过。
        print("config/ 下没有 JSON 文件")
        return 1
    broken = 0
    for path in paths:
        try:
            json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            print(f"{path.as_posix()}: {error}")
            broken += 1
    print(f"{len(paths)} 个文件中有 {len(paths) - broken} 个能解析")
    return 1 if broken else 0


if __name__ == "__main__":
    # Windows 的管道默认不是 UTF-8。
    sys.stdout.reconfigure(encoding="utf-8")
    sys.exit(main())
