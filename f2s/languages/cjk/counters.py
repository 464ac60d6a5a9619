"""The words around a Japanese or Chinese numeral that show what it is. Each is a pattern's alternatives."""


def _any(words: str) -> str:
    return "|".join(words.split())


MEASURES = _any("""
    年 [かカヶケ箇ヵ個个]月 日 週 時間 小时 分钟 分間 秒 歳 才 岁 世紀 世纪 章 倍 字节 バイト
    円 元 美元 欧元 英镑 日元 ドル ユーロ ポンド キロ メートル センチ 米 公里 英里 公斤 吨
""")
"""Before these, even 一 is a number and not an article."""

LABELS = _any(
    "代 世 日 号 番 位 巻 卷 章 条 回 次 期 階 級 级 段 年 歳 周年 节 届 楼 層 层 類 等 部 編 品 局 場 场 轮"
)
"""Before these, a number may give a place in an order."""

COUNTERS = _any(f"""
    {MEASURES} {LABELS} つ 人 名 個 本 枚 冊 台 点 件 種 度 時 分 [かカヶケ箇ヵ] 基 体 首 軒
    棟 頭 匹 羽 隻 石 間 尺 寸 里 行 列 桁 字 文字 面 国 家 社 校 通
    个 种 时 天 周 只 张 项 份 块 辆 座 间 页 句 篇 步 批 根 支 艘 架 起 例 组 票
""")

IN_JAPANESE_NAMES = "条|[行面国家社通頭間里字本品][一-鿿]"
"""One numeral before these is a word: 九条, 五行説."""

NAME_ENDS = _any("堂 院 寺 塔 神社 宮 橋 町 通り 山 川 島 村 城 殿 門 坂 駅 市 郡 郎 衛門 兵衛")

WORDS = _any("""
    十分 万分 百度 万岁 千里 万里 四周 四面 两面 十字 百分 三国 五代
    万能 万一 万葉 万歳 万国 万物 万年筆 月曜 月曜日 月間 日本 日程 日目
""")
"""Tokens that only look like a numeral or a unit and a counter."""
